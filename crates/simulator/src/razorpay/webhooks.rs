//! Webhooks: snapshots from the moment of the event, signed over their exact bytes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::{Account, lock, order::Order, sign, view};
use crate::{
    Operation, SimulatorError, ids,
    outbox::{Courier, Queued, Webhook},
};

#[derive(Clone, Deserialize, Serialize)]
pub struct Event {
    id: String,
    kind: String,
    body: String,
    receipt: Option<String>,
}

impl Event {
    pub fn about(
        order: &Order,
        kind: &str,
        payment_id: &str,
        refund_id: Option<&str>,
        now: i64,
    ) -> Self {
        let refund = order.refunds.iter().find(|refund| Some(refund.id.as_str()) == refund_id);
        let parts = [
            ("payment", order.payment(payment_id).ok().map(|it| view::payment(order, it))),
            ("order", (kind == "order.paid").then(|| view::order(order))),
            ("refund", refund.map(view::refund)),
        ];
        let payload: Map<_, _> = (parts.into_iter())
            .filter_map(|(name, entity)| Some((name.to_owned(), json!({ "entity": entity? }))))
            .collect();
        let body = json!({
            "entity": "event", "account_id": "acc_simulated", "event": kind,
            "contains": payload.keys().collect::<Vec<_>>(), "payload": payload, "created_at": now,
        });
        Self {
            id: ids::razorpay("evt"),
            kind: kind.to_owned(),
            // Razorpay escapes slashes, so a listener that parses and rewrites it changes its bytes.
            body: body.to_string().replace('/', "\\/"),
            receipt: order.receipt.clone(),
        }
    }
}

impl Courier for Account {
    fn http(&self) -> &reqwest::Client {
        &self.http
    }

    async fn take_webhooks(&self) -> Result<Vec<Webhook>, SimulatorError> {
        let mut books = self.store.begin().await?;
        let fault = |event: &Event| {
            lock(&self.faults).take(Operation::Webhook, event.receipt.iter().cloned().collect())
        };
        let due = books.outbox().take_due(fault).await?;
        books.commit().await?;
        let signed = |queued: &Queued<Event>| {
            let Event { id, body, .. } = &queued.event;
            let signature = sign(&self.webhook_secret, body);
            let headers =
                [("x-razorpay-event-id", id.clone()), ("x-razorpay-signature", signature)];
            queued.webhook(headers, body.clone())
        };
        due.iter().map(signed).collect()
    }

    async fn retry(&self, webhook: Webhook) -> Result<(), SimulatorError> {
        let mut books = self.store.begin().await?;
        books.outbox().retry(webhook).await?;
        books.commit().await
    }
}
