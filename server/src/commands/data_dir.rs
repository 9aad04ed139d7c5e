use std::path::PathBuf;

use clap::Args;
use procura_engine::{AuditLog, Error};

use super::{Outcome, serve::variable};

#[derive(Args)]
pub struct DataDir {
    /// The server's data directory; the server may be running
    #[arg(long, env = "PROCURA_DATA_DIR", default_value = "procura-data")]
    data_dir: PathBuf,
}

impl DataDir {
    pub fn with_log(&self, command: impl AsyncFnOnce(&AuditLog) -> Outcome) -> Outcome {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(Error::from)?.block_on(async {
            let log = AuditLog::open(&self.data_dir, variable("DATABASE_URL").as_deref()).await?;
            let outcome = command(&log).await;
            log.close().await;
            outcome
        })
    }
}
