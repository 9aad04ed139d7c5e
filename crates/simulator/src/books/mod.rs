//! What the simulator remembers, in a SQLite file of its own.

mod disputes;
mod orders;
mod outbox;
mod payouts;
mod refunds;
mod timers;
mod wallets;

use std::path::Path;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::{
    Sqlite, SqlitePool, Transaction,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

pub use self::{
    disputes::{Dispute, Outcome, SubmittedEvidence},
    orders::{Capture, CaptureEntry, CaptureStatus, Line, Order, Purchase, Source},
    outbox::Event,
    payouts::{Payout, PayoutEntry, PayoutStatus},
    refunds::{Refund, RefundStatus},
    wallets::Setup,
};
use crate::SimulatorError;

pub struct Store(SqlitePool);

/// The books, held by one request at a time. Dropping them undoes what was not committed.
pub struct Books {
    transaction: Transaction<'static, Sqlite>,
    /// The simulator's time, in Unix seconds.
    pub now: i64,
}

/// A `PayPal-Request-Id`, with the endpoint that it was sent to.
pub struct RequestId<'a> {
    pub scope: &'a str,
    pub id: Option<&'a str>,
}

pub const HOUR_SECS: i64 = 60 * 60;

pub async fn open_file(path: &Path, schema: &'static str) -> Result<SqlitePool, SimulatorError> {
    if let Some(directory) = path.parent() {
        tokio::fs::create_dir_all(directory).await?;
    }
    let options = SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Normal);
    // SQLite has one writer, and waiting for the pool is fairer than polling for its lock.
    let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
    sqlx::raw_sql(schema).execute(&pool).await?;
    Ok(pool)
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self, SimulatorError> {
        Ok(Self(open_file(path, include_str!("schema.sql")).await?))
    }

    pub async fn begin(&self) -> Result<Books, SimulatorError> {
        let mut books = self.lock().await?;
        // Committed apart, since the caller may undo its own work.
        if books.catch_up().await? {
            books.commit().await?;
            return self.lock().await;
        }
        Ok(books)
    }

    async fn lock(&self) -> Result<Books, SimulatorError> {
        let mut transaction = self.0.begin_with("BEGIN IMMEDIATE").await?;
        let ahead_secs: i64 =
            sqlx::query_scalar("SELECT ahead_secs FROM clock").fetch_one(&mut *transaction).await?;
        Ok(Books { transaction, now: Timestamp::now().as_second() + ahead_secs })
    }
}

impl Books {
    pub async fn commit(self) -> Result<(), SimulatorError> {
        Ok(self.transaction.commit().await?)
    }

    pub async fn advance_clock(&mut self, secs: i64) -> Result<(), SimulatorError> {
        if secs < 0 || Timestamp::from_second(self.now.saturating_add(secs)).is_err() {
            return Err(SimulatorError::Clock);
        }
        let advance = sqlx::query("UPDATE clock SET ahead_secs = ahead_secs + ?").bind(secs);
        advance.execute(&mut *self.transaction).await?;
        self.now += secs;
        Ok(())
    }

    /// What the first request with this id made, while the id is remembered.
    pub async fn recall(
        &mut self,
        request: &RequestId<'_>,
    ) -> Result<Option<String>, SimulatorError> {
        let sql = "SELECT resource_id FROM request_ids \
                   WHERE scope = ? AND id = ? AND forgotten_at > ?";
        let find = sqlx::query_scalar(sql).bind(request.scope).bind(request.id).bind(self.now);
        Ok(find.fetch_optional(&mut *self.transaction).await?)
    }

    pub async fn remember(
        &mut self,
        request: &RequestId<'_>,
        resource_id: &str,
        for_secs: i64,
    ) -> Result<(), SimulatorError> {
        let Some(id) = request.id else { return Ok(()) };
        sqlx::query("INSERT OR REPLACE INTO request_ids VALUES (?, ?, ?, ?)")
            .bind(request.scope)
            .bind(id)
            .bind(resource_id)
            .bind(self.now + for_secs)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    async fn records<T: DeserializeOwned>(
        &mut self,
        select: &'static str,
    ) -> Result<Vec<T>, SimulatorError> {
        let all: Vec<String> = sqlx::query_scalar(select).fetch_all(&mut *self.transaction).await?;
        all.iter().map(|json| Ok(serde_json::from_str(json)?)).collect()
    }

    async fn record<T: DeserializeOwned>(
        &mut self,
        select: &'static str,
        key: &str,
    ) -> Result<Option<T>, SimulatorError> {
        let json: Option<String> =
            sqlx::query_scalar(select).bind(key).fetch_optional(&mut *self.transaction).await?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }
}
