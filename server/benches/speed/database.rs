//! A fresh database of either kind, which syncs each commit to the disk.

use std::fmt;

use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Connection, Executor, any::AnyPoolOptions};
use tempfile::TempDir;

use crate::load::CLIENTS;

pub enum Kind {
    Sqlite,
    Postgres(String),
}

pub struct Database {
    pub dir: TempDir,
    pub postgres_url: Option<String>,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sqlite => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        })
    }
}

impl Database {
    pub async fn create(kind: &Kind) -> Self {
        // Not the system's temporary folder, which may be in memory.
        let dir = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let Kind::Postgres(server) = kind else { return Self { dir, postgres_url: None } };
        let mut db = AnyConnection::connect(server).await.unwrap();
        let fsync = sqlx::query_scalar::<_, String>("SELECT current_setting('fsync')");
        assert_eq!(fsync.fetch_one(&mut db).await.unwrap(), "on", "PostgreSQL's fsync");
        let name = format!("bench_{}", uuid::Uuid::new_v4().simple());
        db.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
        let mut url: url::Url = server.parse().unwrap();
        url.set_path(&name);
        Self { dir, postgres_url: Some(url.into()) }
    }

    /// SQLite has one writer at a time, and is quickest when its clients queue for one connection.
    pub async fn pool(&self) -> AnyPool {
        let options = AnyPoolOptions::new().test_before_acquire(false);
        if let Some(url) = &self.postgres_url {
            return options.max_connections(CLIENTS as u32).connect(url).await.unwrap();
        }
        let url = format!("sqlite://{}", self.dir.path().join("procura.db").display());
        let pool = options.max_connections(1).connect(&url).await.unwrap();
        pool.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").await.unwrap();
        pool
    }
}

pub async fn count(pool: &AnyPool, rows: &str) -> u64 {
    let query = sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}")));
    query.fetch_one(pool).await.unwrap().try_into().unwrap()
}
