//! Bytes to values with positions. Nothing here knows Tensile or a rule.

pub(crate) mod cmake;
pub(crate) mod host;
pub(crate) mod mangling;
