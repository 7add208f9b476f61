//! Executes shipped kernels: launch plans, the reference and the back ends.
pub(crate) mod element;
pub(crate) mod gpu;
pub(crate) mod plan;
pub(crate) mod problem;
pub(crate) mod reference;
