//! Why a request was refused or failed.

/// No message holds any part of the URL, which may be a secret, or of the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the address must start with https://")]
    NotHttps,
    /// Also for a name that does not exist, so that nobody learns which private names do.
    #[error("the host is unknown, or is not on the public internet")]
    NotPublic,
    #[error("the host could not be reached, or its certificate is not valid")]
    Unreachable,
    #[error("the host did not answer in time")]
    TimedOut,
    #[error("the host answered with a redirect, which is not followed")]
    Redirected,
    #[error("the answer is too large")]
    TooLarge,
    #[error("this server cannot make https requests; it may lack CA certificates")]
    NoTls,
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        let first: &(dyn std::error::Error + 'static) = &error;
        let mut causes = std::iter::successors(Some(first), |cause| cause.source());
        match causes.find_map(|cause| cause.downcast_ref::<Self>()) {
            Some(ours) => *ours,
            None if error.is_timeout() => Self::TimedOut,
            None => Self::Unreachable,
        }
    }
}
