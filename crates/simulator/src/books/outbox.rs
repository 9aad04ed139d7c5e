//! Webhook events that wait to be sent.

use serde::{Deserialize, Serialize};

use super::Books;
use crate::{SimulatorError, ids};

#[derive(Clone, Deserialize, Serialize)]
pub struct Event {
    pub id: String,
    pub kind: String,
    pub resource_id: String,
    pub created_at: i64,
    /// The purchase and the wallet by which a fault can be aimed at it.
    pub subjects: Vec<String>,
    /// Counts a postponement too, so that only one fault strikes an event.
    pub attempts: u32,
}

impl Books {
    pub async fn announce(
        &mut self,
        kind: &str,
        resource_id: &str,
        subjects: Vec<String>,
    ) -> Result<(), SimulatorError> {
        let event = Event {
            id: format!("WH-{}", ids::resource()),
            kind: kind.to_owned(),
            resource_id: resource_id.to_owned(),
            created_at: self.now,
            subjects,
            attempts: 0,
        };
        self.enqueue(&event, 0).await
    }

    pub async fn enqueue(&mut self, event: &Event, in_secs: i64) -> Result<(), SimulatorError> {
        let add = sqlx::query("INSERT INTO outbox (due_at, record) VALUES (?, ?)");
        let add = add.bind(self.now + in_secs).bind(serde_json::to_string(event)?);
        add.execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn take_due_events(&mut self) -> Result<Vec<Event>, SimulatorError> {
        let take = sqlx::query_as("DELETE FROM outbox WHERE due_at <= ? RETURNING seq, record");
        let mut rows: Vec<(i64, String)> =
            take.bind(self.now).fetch_all(&mut *self.transaction).await?;
        rows.sort();
        rows.iter().map(|(_, record)| Ok(serde_json::from_str(record)?)).collect()
    }
}
