//! Bytes to values with positions. Nothing here knows Tensile or a rule.
