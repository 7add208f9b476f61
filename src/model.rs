//! Tensile's things. Nothing here reports.

pub(crate) mod catalog;
pub(crate) mod code_object;
