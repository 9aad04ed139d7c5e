//! Webhooks: the events as they are sent, the faults that strike them, and their verification.

use std::{sync::Arc, time::Duration};

use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use sha2::{Digest, Sha256};
use url::Url;

use super::{
    Api,
    answer::{Answer, time},
    call::Call,
    disputes, order_view, payouts,
    problem::Problem,
    refunds,
};
use crate::{
    Effect, Operation, SimulatorError,
    books::{Books, Event},
    ids,
};

pub const WEBHOOK_ID: &str = "SIMULATEDWEBHOOK1";
const DELAY_SECS: i64 = 20;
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

impl Webhook {
    /// Such as `PAYMENT.CAPTURE.COMPLETED`.
    pub fn event_type(&self) -> &str {
        &self.event.kind
    }
}

impl Api {
    pub async fn take_webhooks(&self) -> Result<Vec<Webhook>, SimulatorError> {
        let mut books = self.store.begin().await?;
        let (mut in_order, mut overtaken) = (Vec::new(), Vec::new());
        for mut event in books.take_due_events().await? {
            let fresh = event.attempts == 0;
            event.attempts += 1;
            let subjects = event.subjects.clone();
            match fresh.then(|| self.faults().take(Operation::Webhook, subjects)).flatten() {
                Some(Effect::Drop) => {}
                Some(Effect::Delay) => books.enqueue(&event, DELAY_SECS).await?,
                Some(Effect::Reorder) => overtaken.push(event),
                Some(Effect::Repeat) => in_order.extend([event.clone(), event]),
                _ => in_order.push(event),
            }
        }
        let mut webhooks = Vec::new();
        for event in in_order.into_iter().chain(overtaken.into_iter().rev()) {
            let resource = self.resource(&mut books, &event).await?;
            webhooks.push(self.sign(event, &resource, books.now));
        }
        books.commit().await?;
        Ok(webhooks)
    }

    /// As it stands when the event is sent.
    async fn resource(&self, books: &mut Books, event: &Event) -> Result<Value, SimulatorError> {
        let id = &event.resource_id;
        if event.kind.starts_with("PAYMENT.PAYOUTS-ITEM") {
            return Ok(payouts::item(&books.payout(id).await?));
        }
        let order = match books.order_with(id).await {
            // A wallet or an order, of which the id says enough.
            Err(SimulatorError::Unknown(_)) => return Ok(json!({ "id": id })),
            order => order?,
        };
        let refund = order.refunds.iter().find(|refund| refund.id == *id);
        let dispute = order.dispute.as_ref().filter(|dispute| dispute.id == *id);
        Ok(match (refund, dispute, &order.capture) {
            (Some(refund), ..) => refunds::view(self, &order, refund),
            (_, Some(dispute), _) => disputes::view(self, &order, dispute),
            (.., capture) => {
                json!(capture.as_ref().map(|it| order_view::capture(self, &order, it)))
            }
        })
    }

    fn sign(&self, event: Event, resource: &Value, now: i64) -> Webhook {
        // Written by hand, so that a listener that parses and rewrites it changes its bytes.
        let body = format!(
            r#"{{"id":"{}","event_version":1.0,"create_time":{},"event_type":"{}","summary":"Simulated \u0065vent","resource":{resource},"links":[],"extra":{{}}}}"#,
            event.id,
            json!(time(event.created_at)),
            event.kind,
        );
        let (id, time) = (ids::resource(), time(now).unwrap_or_default());
        let headers = [
            ("paypal-auth-algo", "SHA256withRSA".to_owned()),
            ("paypal-cert-url", self.href("/v1/notifications/certs/CERT-simulated")),
            ("paypal-transmission-sig", self.signature(&id, &time, WEBHOOK_ID, &body)),
            ("paypal-transmission-id", id),
            ("paypal-transmission-time", time),
        ];
        Webhook {
            headers: headers.map(|(name, value)| (name.to_owned(), value)).into(),
            body,
            event,
        }
    }

    /// A keyed hash stands in for PayPal's RSA signature, since only the simulator checks it.
    fn signature(&self, id: &str, time: &str, webhook_id: &str, body: &str) -> String {
        let signed = [id, time, webhook_id, body, &self.oauth.client_secret].join("|");
        format!("v1{}", BASE64_STANDARD.encode(Sha256::digest(signed)))
    }
}

#[derive(Deserialize)]
struct Verification<'a> {
    transmission_id: String,
    transmission_sig: String,
    transmission_time: String,
    webhook_id: String,
    #[serde(borrow)]
    webhook_event: &'a RawValue,
}

pub fn verify(api: &Api, call: &Call) -> Result<Answer, Problem> {
    call.require_json_type()?;
    let asked: Verification =
        serde_json::from_slice(&call.body).map_err(|_| Problem::invalid("VALIDATION_ERROR"))?;
    let (id, time) = (&asked.transmission_id, &asked.transmission_time);
    let right = api.signature(id, time, &asked.webhook_id, asked.webhook_event.get());
    let status = if asked.transmission_sig == right { "SUCCESS" } else { "FAILURE" };
    Ok(Answer::new(StatusCode::OK, json!({ "verification_status": status })))
}

/// Posts events to `listener` until it is aborted. Anything but a 2xx is tried again.
pub async fn deliver(api: Arc<Api>, listener: Url) {
    loop {
        if let Err(error) = deliver_due(&api, &listener).await {
            tracing::warn!(%error, "the PayPal simulator could not send its webhooks");
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn deliver_due(api: &Api, listener: &Url) -> Result<(), SimulatorError> {
    for Webhook { headers, body, event } in api.take_webhooks().await? {
        let mut post = api.http.post(listener.clone()).header("content-type", "application/json");
        for (name, value) in headers {
            post = post.header(name, value);
        }
        let taken = post.body(body).send().await.is_ok_and(|reply| reply.status().is_success());
        if !taken && event.attempts < MAX_ATTEMPTS {
            let mut books = api.store.begin().await?;
            books.enqueue(&event, 1 << event.attempts.min(12)).await?;
            books.commit().await?;
        }
    }
    Ok(())
}
