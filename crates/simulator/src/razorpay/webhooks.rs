//! Webhooks: snapshots from the moment of the event, signed over their exact bytes.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use url::Url;

use super::{Account, lock, order::Order, sign, view};
use crate::{Effect, Operation, SimulatorError, ids};

pub const DELAY_SECS: i64 = 20;
const MAX_ATTEMPTS: u32 = 25;
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// One delivery of an event.
#[derive(Clone)]
pub struct Webhook {
    /// With lowercase names.
    pub headers: Vec<(String, String)>,
    pub body: String,
    event: Event,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Event {
    id: String,
    kind: String,
    body: String,
    receipt: Option<String>,
    /// Counts a postponement too, so that only one fault strikes an event.
    attempts: u32,
}

impl Webhook {
    /// Such as `order.paid`.
    pub fn event_type(&self) -> &str {
        &self.event.kind
    }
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
            attempts: 0,
        }
    }
}

impl Account {
    pub(super) async fn take_webhooks(&self) -> Result<Vec<Webhook>, SimulatorError> {
        let mut books = self.store.begin().await?;
        let (mut in_order, mut overtaken) = (Vec::new(), Vec::new());
        for mut event in books.take_due_events().await? {
            let subjects = event.receipt.iter().cloned().collect();
            let fault = || lock(&self.faults).take(Operation::Webhook, subjects);
            let effect = (event.attempts == 0).then(fault).flatten();
            event.attempts += 1;
            match effect {
                Some(Effect::Drop) => {}
                Some(Effect::Delay) => books.enqueue(&event, DELAY_SECS).await?,
                Some(Effect::Reorder) => overtaken.push(event),
                Some(Effect::Repeat) => in_order.extend([event.clone(), event]),
                _ => in_order.push(event),
            }
        }
        books.commit().await?;
        let signed = in_order.into_iter().chain(overtaken.into_iter().rev()).map(|event| Webhook {
            headers: vec![
                ("x-razorpay-event-id".to_owned(), event.id.clone()),
                ("x-razorpay-signature".to_owned(), sign(&self.webhook_secret, &event.body)),
            ],
            body: event.body.clone(),
            event,
        });
        Ok(signed.collect())
    }
}

/// Posts events to `listener` until it is aborted. Anything but a 2xx is tried again.
pub(super) async fn deliver(account: Arc<Account>, listener: Url) {
    loop {
        if let Err(error) = deliver_due(&account, &listener).await {
            tracing::warn!(%error, "the Razorpay simulator could not send its webhooks");
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn deliver_due(account: &Account, listener: &Url) -> Result<(), SimulatorError> {
    for Webhook { headers, body, event } in account.take_webhooks().await? {
        let mut post = account.http.post(listener.clone());
        for (name, value) in headers {
            post = post.header(name, value);
        }
        let reply = post.header("content-type", "application/json").body(body).send().await;
        if !reply.is_ok_and(|reply| reply.status().is_success()) && event.attempts < MAX_ATTEMPTS {
            let mut books = account.store.begin().await?;
            books.enqueue(&event, 1 << event.attempts.min(12)).await?;
            books.commit().await?;
        }
    }
    Ok(())
}
