//! Tensile's things. Nothing here reports.
