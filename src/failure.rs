//! The error that ends a run with exit status 2.

/// Why the job could not be done at all. A damaged input is a finding instead.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Failure(String);

impl Failure {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
