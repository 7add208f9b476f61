//! Executes shipped kernels: launch plans, the reference and the back ends.
