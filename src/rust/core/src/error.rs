//! Why a computation stopped.

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    /// The input breaks a rule. The text is shown to the user.
    #[error("{0}")]
    Input(String),
    /// The input is past a stated size limit. The text says what to change.
    #[error("{0}")]
    Limit(String),
    /// The input is valid, but no answer could be computed.
    #[error("{0}")]
    Numerical(String),
    /// A fault in carenet itself.
    #[error("{0}")]
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;
