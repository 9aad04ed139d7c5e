//! What the Razorpay simulator remembers, in a SQLite file of its own.

use std::path::Path;

use jiff::Timestamp;
use sqlx::{Sqlite, SqlitePool, Transaction};

use super::order::Order;
use crate::{SimulatorError, books::open_file, outbox::Outbox};

pub struct Store(SqlitePool);

/// The books, held by one request at a time. Dropping them undoes what was not committed.
pub struct Books {
    transaction: Transaction<'static, Sqlite>,
    /// The simulator's time, in Unix seconds.
    pub now: i64,
}

impl Store {
    pub async fn open(path: &Path) -> Result<Self, SimulatorError> {
        Ok(Self(open_file(path, include_str!("schema.sql")).await?))
    }

    pub async fn advance_clock(&self, secs: u32) -> Result<(), SimulatorError> {
        let advance = sqlx::query("UPDATE clock SET ahead_secs = ahead_secs + ?").bind(secs);
        advance.execute(&self.0).await?;
        Ok(())
    }

    pub async fn begin(&self) -> Result<Books, SimulatorError> {
        let mut books = self.lock().await?;
        let due = sqlx::query_scalar("SELECT id FROM orders WHERE due_at <= ?").bind(books.now);
        let due: Vec<String> = due.fetch_all(&mut *books.transaction).await?;
        if due.is_empty() {
            return Ok(books);
        }
        for id in due {
            let mut order = books.order_with(&id).await?;
            order.catch_up(books.now);
            books.save(&mut order).await?;
        }
        // Committed apart, since the caller may undo its own work.
        books.commit().await?;
        self.lock().await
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

    /// `id` is that of the order, or of one of its payments or refunds.
    pub async fn order_with(&mut self, id: &str) -> Result<Order, SimulatorError> {
        let sql = "SELECT record FROM orders JOIN parts ON order_id = orders.id WHERE parts.id = ?";
        let record: Option<String> =
            sqlx::query_scalar(sql).bind(id).fetch_optional(&mut *self.transaction).await?;
        Ok(serde_json::from_str(&record.ok_or(SimulatorError::Unknown("id"))?)?)
    }

    /// Oldest first: all, or those whose receipt contains the text.
    pub async fn orders(&mut self, text: Option<&str>) -> Result<Vec<Order>, SimulatorError> {
        let sql = "SELECT record FROM orders WHERE ?1 IS NULL OR instr(receipt, ?1) ORDER BY seq";
        let records: Vec<String> =
            sqlx::query_scalar(sql).bind(text).fetch_all(&mut *self.transaction).await?;
        records.iter().map(|record| Ok(serde_json::from_str(record)?)).collect()
    }

    /// Also queues the events that its changes gave rise to.
    pub async fn save(&mut self, order: &mut Order) -> Result<(), SimulatorError> {
        let sql = "INSERT INTO orders (id, receipt, due_at, record) VALUES (?1, ?2, ?3, ?4) \
                   ON CONFLICT (id) DO UPDATE SET due_at = ?3, record = ?4";
        let due_at = order.payments.iter().filter_map(|payment| payment.due_at).min();
        let save = sqlx::query(sql).bind(&order.id).bind(&order.receipt).bind(due_at);
        save.bind(serde_json::to_string(&order)?).execute(&mut *self.transaction).await?;
        let mut ids = vec![&order.id];
        ids.extend(order.payments.iter().map(|payment| &payment.id));
        ids.extend(order.refunds.iter().map(|refund| &refund.id));
        for id in ids {
            let add = sqlx::query("INSERT OR IGNORE INTO parts VALUES (?, ?)");
            add.bind(id).bind(&order.id).execute(&mut *self.transaction).await?;
        }
        for event in std::mem::take(&mut order.news) {
            self.outbox().add(event).await?;
        }
        Ok(())
    }

    pub fn outbox(&mut self) -> Outbox<'_> {
        Outbox { db: &mut self.transaction, now: self.now }
    }
}
