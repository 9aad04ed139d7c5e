//! The database: SQLite in the data directory, or PostgreSQL, behind one set of queries.

#[macro_use]
mod sql;
mod batch;
mod group;
mod write;

use std::{path::Path, sync::Arc, time::Duration};

use sqlx::{Any, AnyPool, Executor, any::AnyPoolOptions, pool::PoolConnection};
use tokio::sync::{Notify, watch};
use url::Url;

use crate::{Clock, Error, Result};
pub use batch::insert_all;
pub use sql::{Column, Db, FromRow, Json, Param, Row, Sql, require_storable};
pub use write::Write;

pub const SQLITE_FILE: &str = "procura.db";
/// `temp_store` keeps the journal of a group's savepoints out of a file.
const SQLITE_SETUP: &str = "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY";

/// Code that holds a connection never asks for a second one, so the pools cannot deadlock.
pub struct Store {
    readers: AnyPool,
    /// Writers queue here instead of polling for the database's lock. Exactness rests on that
    /// lock alone.
    writers: AnyPool,
    groups: group::Groups,
    clock: Clock,
    signals: Arc<Signals>,
}

/// Wake-ups within this process. Whoever waits on one also polls, to hear of other servers.
#[derive(Default)]
pub struct Signals {
    pub committed: watch::Sender<()>,
    pub job_queued: Notify,
}

impl Store {
    pub async fn open(database_url: Option<&str>, data_dir: &Path, clock: Clock) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let url = match database_url {
            Some(url) if url.starts_with("postgres") => url.to_owned(),
            Some(_) => return Err(Error::invalid("DATABASE_URL", "must start with postgres://")),
            None => sqlite_url(data_dir)?,
        };
        let sqlite = database_url.is_none();
        let setting = if sqlite { "--data-dir" } else { "DATABASE_URL" };
        let writers = connect(&url, if sqlite { 1 } else { 2 }, sqlite).await;
        let writers = writers.map_err(|cause| {
            Error::invalid(setting, format!("has no database that can be opened: {cause}"))
        })?;
        sqlx::migrate!("../../migrations").run(&writers).await.map_err(Error::internal)?;
        let readers = connect(&url, 8, sqlite).await?;
        Ok(Self { readers, writers, groups: Default::default(), clock, signals: Arc::default() })
    }

    pub async fn read(&self) -> Result<PoolConnection<Any>> {
        Ok(self.readers.acquire().await?)
    }

    pub async fn write(&self) -> Result<Write> {
        Write::begin(&self.writers, &self.clock, self.signals.clone()).await
    }

    pub fn signals(&self) -> &Signals {
        &self.signals
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

fn sqlite_url(data_dir: &Path) -> Result<String> {
    let file = std::path::absolute(data_dir.join(SQLITE_FILE))?;
    let url = Url::from_file_path(file)
        .map_err(|()| Error::invalid("--data-dir", "is not a usable path"))?;
    Ok(format!("sqlite://{}?mode=rwc", url.path()))
}

async fn connect(url: &str, connections: u32, sqlite: bool) -> Result<AnyPool> {
    let options = AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(30))
        .test_before_acquire(!sqlite)
        .after_connect(move |db, _| {
            Box::pin(async move {
                if sqlite {
                    db.execute(SQLITE_SETUP).await?;
                }
                Ok(())
            })
        });
    Ok(options.connect(url).await?)
}
