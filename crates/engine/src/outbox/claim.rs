//! Taking a channel to send to it, and giving it back. One server at a time holds a channel, under a
//! lease. A crash in between repeats a message, and never loses one.

use jiff::SignedDuration;
use procura_channels::Failure;

use super::{Channel, Notice, Topic};
use crate::{
    Result,
    db::{Batch, Conn, Database, FromRow, Row, Tx},
    id::ChannelId,
};

/// Longer than any one send.
const LEASE_SECS: i64 = 30;
const FIRST_RETRY_SECS: i64 = 5;
const LONGEST_RETRY_SECS: i64 = 3_600;
const NOTICE_LIFE: SignedDuration = SignedDuration::from_hours(72);
/// More of one topic than a message has room for.
const LOADED_OF_EACH_TOPIC: u32 = 30;

/// `$1` is now. A channel whose last try is in the future was tried before the clock was set back.
macro_rules! due_channels {
    () => {
        "SELECT c.id FROM notification_channels c WHERE EXISTS (
           SELECT 1 FROM notification_outbox o WHERE o.channel_id = c.id AND (c.tried_at - 30000 > $1
             OR (c.tried_at + c.wait_millis <= $1 AND (c.failures > 0 OR c.tried_at + o.gap_millis <= $1))))
         ORDER BY c.tried_at LIMIT $2"
    };
}

pub struct Claim {
    pub channel: Channel,
    attempt: u32,
    /// The number of the newest notice at the time of the claim.
    newest: u64,
}

/// A claimed channel's notices of one topic.
pub struct Waiting {
    pub topic: Topic,
    pub count: u32,
    /// The oldest of them, each with its number.
    pub first: Vec<(u64, Notice)>,
}

struct Numbered(u64, Notice);

/// Claims up to `most` channels that have something due.
pub async fn claim_channels(db: &Database, most: usize) -> Result<Vec<Claim>> {
    // Check with a read first, so that an idle server does not write.
    let due = sql!(due_channels!(), db.now(), most as u64);
    if due.all::<(ChannelId,)>(&mut *db.read().await?).await?.is_empty() {
        return Ok(Vec::new());
    }
    let mut tx = db.begin_in_group().await?;
    let take = concat!(
        "UPDATE notification_channels SET tried_at = $1, wait_millis = $3, attempts = attempts + 1 WHERE id IN (",
        due_channels!(),
        ") RETURNING id, attempts, queued"
    );
    let taken = sql!(take, tx.now, most as u64, LEASE_SECS * 1_000).all(tx.conn()).await?;
    let mut claims = Vec::new();
    for (id, attempt, newest) in taken {
        claims.push(Claim { channel: Channel::load(tx.conn(), &id).await?, attempt, newest });
    }
    tx.commit().await?;
    Ok(claims)
}

impl Claim {
    /// In the order of [`Topic`].
    pub async fn waiting(&self, conn: &mut Conn) -> Result<Vec<Waiting>> {
        let (id, mut waiting) = (&self.channel.id, Vec::new());
        let count = "SELECT topic, COUNT(*) FROM notification_outbox WHERE channel_id = $1 AND number <= $2 GROUP BY topic";
        for (topic, count) in sql!(count, id, self.newest).all::<(Topic, u32)>(conn).await? {
            let first = sql!(
                "SELECT * FROM notification_outbox WHERE channel_id = $1 AND number <= $2 AND topic = $3 ORDER BY number LIMIT $4",
                id,
                self.newest,
                topic,
                LOADED_OF_EACH_TOPIC,
            );
            let first = first.all(conn).await?.into_iter().map(|Numbered(number, it)| (number, it));
            waiting.push(Waiting { topic, count, first: first.collect() });
        }
        waiting.sort_by_key(|waiting| waiting.topic);
        Ok(waiting)
    }

    /// Gives the channel back. If the message was taken, its notices are deleted, except for the
    /// warnings about the account from number `unsent_warning` on.
    pub async fn finish(
        &self,
        tx: &mut Tx,
        sent: &Result<(), Failure>,
        unsent_warning: Option<u64>,
    ) -> Result<()> {
        let id = &self.channel.id;
        let failures = sql!("SELECT failures FROM notification_channels WHERE id = $1", id);
        let Some((failures,)) = failures.optional::<(u32,)>(tx.conn()).await? else {
            return Ok(());
        };
        let (failures, wait_secs) = match sent {
            Ok(()) => {
                let delete = "DELETE FROM notification_outbox WHERE channel_id = $1 AND number <= $2 AND (topic <> 'account' OR number < $3)";
                let kept_from = unsent_warning.unwrap_or(u64::MAX);
                sql!(delete, id, self.newest, kept_from).run(tx.conn()).await?;
                (0, 0)
            }
            Err(_) => (failures + 1, retry_secs(failures)),
        };
        // Matches nothing if the lease ended and another server has claimed it since.
        let give_back = "UPDATE notification_channels SET tried_at = $3, wait_millis = $4, failures = $5 WHERE id = $1 AND attempts = $2";
        sql!(give_back, id, self.attempt, tx.now, wait_secs * 1_000, failures)
            .run(tx.conn())
            .await?;
        self.channel.note_result(tx, sent).await?;
        delete_closed_channels(tx).await
    }
}

/// Deletes the notices that are too old to send, and counts them on their channels.
pub async fn give_up_old_notices(db: &Database) -> Result<()> {
    let cutoff = db.now().checked_sub(NOTICE_LIFE)?;
    let count = "SELECT channel_id, COUNT(*) FROM notification_outbox WHERE created_at < $1 GROUP BY channel_id";
    if sql!(count, cutoff).all::<(ChannelId, u32)>(&mut *db.read().await?).await?.is_empty() {
        return Ok(());
    }
    let mut tx = db.begin().await?;
    let old: Vec<(ChannelId, u32)> = sql!(count, cutoff).all(tx.conn()).await?;
    let note = "UPDATE notification_channels SET given_up = given_up + b.notices FROM batch b WHERE notification_channels.id = b.id";
    Batch::of(old, |(id, notices)| cells! { id: id, notices: notices })
        .run(tx.conn(), note)
        .await?;
    sql!("DELETE FROM notification_outbox WHERE created_at < $1", cutoff).run(tx.conn()).await?;
    delete_closed_channels(&mut tx).await?;
    tx.commit().await
}

async fn delete_closed_channels(tx: &mut Tx) -> Result<()> {
    let delete = "DELETE FROM notification_channels WHERE state = 'closing'
        AND NOT EXISTS (SELECT 1 FROM notification_outbox WHERE channel_id = notification_channels.id)";
    sql!(delete).run(tx.conn()).await.map(drop)
}

/// 5, 10, 20 seconds and so on, up to an hour.
fn retry_secs(earlier_failures: u32) -> i64 {
    2_i64.saturating_pow(earlier_failures).saturating_mul(FIRST_RETRY_SECS).min(LONGEST_RETRY_SECS)
}

impl FromRow for Numbered {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self(row.get("number")?, Notice::from_row(row)?))
    }
}
