//! Following the log, and queueing the notices that its records call for. The notices and the new
//! place in the log commit together, so each record is told of once, whatever crashes.

use procura_proof::record::Record;

use super::{
    Notifications,
    audience::Listeners,
    events::{Logged, Plan, plan_for},
};
use crate::{
    Error, Result,
    db::{FromRow, Row},
    id::AccountId,
};

/// Bounds how long a backlog can hold the write lock.
const RECORDS_PER_TX: u64 = 200;

struct Line {
    seq: u64,
    text: String,
    signer: Option<AccountId>,
    seller: Option<AccountId>,
    confirmer: Option<AccountId>,
}

impl Notifications {
    /// Queues the notices of every record that was committed before the call. Call it before
    /// silencing a channel, so that the channel still hears of what came before.
    pub(crate) async fn read_log(&self) -> Result<()> {
        let head = sql!("SELECT next_seq FROM log_head");
        let (end,): (u64,) = head.one(&mut *self.db.read().await?).await?;
        while self.read_some(end).await? {}
        Ok(())
    }

    /// Returns whether there was anything to read before `end`.
    async fn read_some(&self, end: u64) -> Result<bool> {
        let mut conn = self.db.read().await?;
        let (cursor, first_wanted): (u64, Option<u64>) = sql!(
            "SELECT next_seq, (SELECT MIN(since_seq) FROM notification_channels WHERE state = 'active') FROM notification_cursor"
        )
        .one(&mut conn)
        .await?;
        // While nobody has a channel, nothing is read or written.
        let Some(start) = first_wanted.map(|seq| seq.max(cursor)).filter(|seq| *seq < end) else {
            return Ok(false);
        };
        let stop = end.min(start + RECORDS_PER_TX);
        let lines = sql!(
            "SELECT r.seq, r.line, chain.account_id AS signer, s.seller_account_id AS seller, c.account_id AS confirmer
             FROM log_records r LEFT JOIN log_chains chain ON chain.mandate_id = r.mandate_id
             LEFT JOIN sales s ON s.purchase_id = r.purchase_id AND s.seq = r.seq
             LEFT JOIN confirmations c ON c.seq = r.seq
             WHERE r.seq >= $1 AND r.seq < $2 ORDER BY r.seq",
            start,
            stop,
        );
        let lines: Vec<Line> = lines.all(&mut conn).await?;
        let (listeners, mut plan) = (Listeners::load(&mut conn).await?, Plan::default());
        for Line { seq, text, signer, seller, confirmer } in lines {
            let planned = async {
                let record: Record = serde_json::from_str(&text)?;
                let logged = Logged { record, signer, seller, confirmer };
                plan_for(&mut conn, &listeners, &logged, &mut plan).await
            };
            match planned.await {
                Err(error) if may_pass(&error) => return Err(error),
                // One record that cannot be worded must not hold back all later ones.
                Err(error) => tracing::error!(%error, seq, "could not word a notification"),
                Ok(()) => {}
            }
        }
        plan.drop_given(&mut conn, self.db.now()).await?;
        drop(conn);
        let mut tx = self.db.begin_in_group().await?;
        // Matches nothing if another server has read these records meanwhile.
        let advance = "UPDATE notification_cursor SET next_seq = $2 WHERE next_seq = $1";
        if sql!(advance, cursor, stop).run(tx.conn()).await? > 0 {
            plan.queue(&mut tx).await?;
        }
        tx.commit().await?;
        Ok(true)
    }
}

/// Whether the database failed, so that another try may work.
fn may_pass(error: &Error) -> bool {
    let Error::Internal(cause) = error else { return false };
    cause.downcast_ref().is_some_and(|cause| !matches!(cause, sqlx::Error::RowNotFound))
}

impl FromRow for Line {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            seq: row.get("seq")?,
            text: row.get("line")?,
            signer: row.get("signer")?,
            seller: row.get("seller")?,
            confirmer: row.get("confirmer")?,
        })
    }
}
