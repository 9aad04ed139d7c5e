#[derive(Debug, thiserror::Error)]
pub enum SimulatorError {
    #[error("the simulator's database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the simulator's database holds an unreadable record: {0}")]
    Record(#[from] serde_json::Error),
    #[error("the simulator could not start: {0}")]
    Io(#[from] std::io::Error),
    #[error("the simulator has an unusable address: {0}")]
    Address(#[from] url::ParseError),
    #[error("the simulator could not set up its HTTP client: {0}")]
    Http(#[from] reqwest::Error),
    /// Holds the processor's code or description, or one in its style.
    #[error("the simulator refused: {0}")]
    Refused(&'static str),
    #[error("the simulator has no such {0}")]
    Unknown(&'static str),
    #[error("the simulator's clock only moves forward, and no further than the year 9999")]
    Clock,
}
