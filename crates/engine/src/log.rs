//! Appending to the audit log, always inside the transaction that makes the change.

use procura_proof::{
    Digest, canonical_json,
    receipt::AuditRef,
    record::{Event, MandateLink, RECORD_VERSION, Record},
};

use crate::{
    Engine, Error, Result, random,
    store::{FromRow, Row, Write},
};

/// A record with the exact bytes that were hashed.
#[derive(Clone, Debug)]
pub struct LogEntry {
    pub record: Record,
    pub line: String,
}

impl LogEntry {
    pub fn audit(&self) -> AuditRef {
        AuditRef { seq: self.record.seq, record_hash: Digest::leaf(&self.line) }
    }
}

impl FromRow for LogEntry {
    fn from_row(row: &Row) -> Result<Self> {
        let line: String = row.get("line")?;
        Ok(Self { record: serde_json::from_str(&line)?, line })
    }
}

impl Engine {
    /// Up to `limit` records of the whole log from `seq` on, for whoever holds the data directory.
    pub async fn log_from(&self, seq: u64, limit: u32) -> Result<Vec<LogEntry>> {
        sql!("SELECT line FROM log_records WHERE seq >= $1 ORDER BY seq LIMIT $2", seq, limit)
            .all(&mut *self.store.read().await?)
            .await
    }
}

impl Write {
    /// Logs something that concerns no mandate.
    pub(crate) async fn log(&mut self, event: Event) -> Result<AuditRef> {
        self.append(None, event).await
    }

    /// Logs on a mandate's chain, and moves its running total by `amount_cents`.
    pub(crate) async fn log_for(
        &mut self,
        mandate_id: &str,
        amount_cents: i64,
        event: Event,
    ) -> Result<AuditRef> {
        let (account_id, mandate_seq, prev_hash, spent_before_cents): (String, u64, _, i64) =
            sql!("SELECT account_id, record_count, last_record_hash, running_cents FROM mandates WHERE id = $1", mandate_id)
                .one(self.db())
                .await?;
        let spent_after_cents = spent_before_cents
            .checked_add(amount_cents)
            .ok_or_else(|| Error::internal("running total overflow"))?;
        let link = MandateLink {
            mandate_id: mandate_id.to_owned(),
            mandate_seq,
            prev_hash,
            spent_before_cents,
            amount_cents,
            spent_after_cents,
        };
        let audit = self.append(Some(link), event).await?;
        sql!(
            "UPDATE mandates SET record_count = record_count + 1, last_record_hash = $2, running_cents = $3 WHERE id = $1",
            mandate_id,
            audit.record_hash,
            spent_after_cents,
        )
        .run(self.db())
        .await?;
        self.touch(&account_id);
        Ok(audit)
    }

    async fn append(&mut self, link: Option<MandateLink>, event: Event) -> Result<AuditRef> {
        let record = Record {
            v: RECORD_VERSION,
            seq: self.take_seq(),
            at: self.now,
            salt: random::salt(),
            link,
            event,
        };
        let line = canonical_json(&record)?;
        sql!(
            "INSERT INTO log_records (seq, mandate_id, purchase_id, line) VALUES ($1, $2, $3, $4)",
            record.seq,
            record.link.as_ref().map(|link| &link.mandate_id),
            record.event.purchase_id(),
            line,
        )
        .run(self.db())
        .await?;
        Ok(AuditRef { seq: record.seq, record_hash: Digest::leaf(line) })
    }
}
