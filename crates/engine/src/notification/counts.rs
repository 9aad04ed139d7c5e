//! Counting what may happen to a person only once, or only so often.

use jiff::{SignedDuration, Timestamp};

use super::NotificationRefusal;
use crate::{
    Result,
    db::{Conn, Database, Tx},
    id::AccountId,
};

/// A cap on something that makes the server send a message.
pub struct Allowance {
    pub name: &'static str,
    pub most: u32,
    pub hours: i64,
    pub refusal: &'static str,
}

impl Allowance {
    pub async fn take(&self, tx: &mut Tx, person: &AccountId) -> Result<()> {
        let until = tx.now.checked_add(SignedDuration::from_hours(self.hours))?;
        if add_one(tx, person, self.name, until).await? > self.most {
            return Err(NotificationRefusal::TooOften.because(self.refusal));
        }
        Ok(())
    }
}

/// Returns the new count. A count that starts now lasts until `until`.
pub async fn add_one(tx: &mut Tx, person: &AccountId, name: &str, until: Timestamp) -> Result<u32> {
    let expired =
        "DELETE FROM notification_counts WHERE account_id = $1 AND name = $2 AND expires_at <= $3";
    sql!(expired, person, name, tx.now).run(tx.conn()).await?;
    let add = sql!(
        "INSERT INTO notification_counts (account_id, name, times, expires_at) VALUES ($1, $2, 1, $3)
         ON CONFLICT (account_id, name) DO UPDATE SET times = notification_counts.times + 1 RETURNING times",
        person,
        name,
        until,
    );
    Ok(add.one::<(u32,)>(tx.conn()).await?.0)
}

pub async fn is_counted(
    conn: &mut Conn,
    person: &AccountId,
    name: &str,
    now: Timestamp,
) -> Result<bool> {
    let find = "SELECT times FROM notification_counts WHERE account_id = $1 AND name = $2 AND expires_at > $3";
    Ok(sql!(find, person, name, now).optional::<(u32,)>(conn).await?.is_some())
}

pub async fn delete_expired(db: &Database) -> Result<()> {
    let any =
        sql!("SELECT times FROM notification_counts WHERE expires_at <= $1 LIMIT 1", db.now());
    if any.optional::<(u32,)>(&mut *db.read().await?).await?.is_none() {
        return Ok(());
    }
    let mut tx = db.begin().await?;
    sql!("DELETE FROM notification_counts WHERE expires_at <= $1", tx.now).run(tx.conn()).await?;
    tx.commit().await
}

pub async fn erase(tx: &mut Tx, person: &AccountId) -> Result<()> {
    sql!("DELETE FROM notification_counts WHERE account_id = $1", person)
        .run(tx.conn())
        .await
        .map(drop)
}
