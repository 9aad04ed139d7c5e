//! A processor's events: verified, stored once, and then used only as a reason to look.

use procura_gate::Rail;
use procura_rails::{CaptureStatus, EventSubject};
use secrecy::ExposeSecret;

use crate::{Engine, Error, JobKind, Purchase, Result, jobs::Next};

impl Engine {
    /// `headers` have lowercase names. A repeat of an event succeeds, and changes nothing.
    pub async fn receive_webhook(
        &self,
        rail: Rail,
        headers: &[(String, String)],
        body: &[u8],
    ) -> Result<()> {
        let verified = self.rail(rail)?.verify_event(headers, body).await?;
        let id = verified.ok_or_else(|| {
            Error::invalid("body", format!("is not an event that {} signed", rail.label()))
        })?;
        let mut write = self.store.write_in_group().await?;
        let added = sql!(
            "INSERT INTO webhook_events (id, rail, body, received_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            id, rail,
            String::from_utf8_lossy(body).as_ref(),
            write.now,
        )
        .run(write.db())
        .await?;
        if added > 0 {
            write.queue_for_nobody(JobKind::Webhook, &id).await?;
        }
        write.commit().await
    }

    pub(crate) async fn handle_webhook(&self, event_id: &str) -> Result<Next> {
        let (rail, body): (Rail, String) =
            sql!("SELECT rail, body FROM webhook_events WHERE id = $1", event_id)
                .one(&mut *self.store.read().await?)
                .await?;
        match self.rail(rail)?.event_subject(&body).await? {
            EventSubject::Payment { purchase_id, order_id } => {
                self.look_again(rail, event_id, &purchase_id, Some(&order_id)).await
            }
            EventSubject::Payout { purchase_id } => {
                self.look_again(rail, event_id, &purchase_id, None).await
            }
            EventSubject::Wallet(token)
                if !self.wallets_on(rail)?.wallet_exists(&token).await? =>
            {
                let mut write = self.store.write().await?;
                let owners: Vec<(String,)> = sql!(
                    "DELETE FROM wallets WHERE token = $1 RETURNING account_id",
                    token.expose_secret()
                )
                .all(write.db())
                .await?;
                for (owner,) in &owners {
                    write.touch(owner);
                }
                write.commit().await?;
                Ok(Next::Done(
                    "The wallet was deleted at the processor, and is forgotten.".to_owned(),
                ))
            }
            EventSubject::Wallet(_) | EventSubject::Other => {
                Ok(Next::Done("Nothing to do.".to_owned()))
            }
        }
    }

    async fn look_again(
        &self,
        rail: Rail,
        event_id: &str,
        id: &str,
        order_id: Option<&str>,
    ) -> Result<Next> {
        let mut write = self.store.write_in_group().await?;
        let purchase = match Purchase::load(write.db(), id).await {
            Ok(purchase) if purchase.rail() == rail => purchase,
            Ok(_) | Err(Error::NotFound(_)) => {
                return Ok(Next::Done("It concerns no purchase of ours.".to_owned()));
            }
            Err(error) => return Err(error),
        };
        let Some(order_id) =
            order_id.filter(|order_id| purchase.order_id.as_deref() != Some(order_id))
        else {
            purchase.look_now(&mut write).await?;
            write.commit().await?;
            return Ok(Next::Done("Its purchase is being read back.".to_owned()));
        };
        drop(write);
        // An order that we do not know: the answer to a charge was lost, or a checkout abandoned.
        let statement =
            self.rail(purchase.rail())?.statement(purchase.rail_order(), order_id).await?;
        let Some(capture) = statement.map(|statement| statement.capture) else {
            return Ok(Next::Done("That order has no capture.".to_owned()));
        };
        let mut write = self.store.write().await?;
        let purchase = Purchase::load(write.db(), id).await?;
        let another = purchase.order_id.as_ref().is_some_and(|known| known != order_id)
            || purchase.committed_at.is_none();
        let next = if !another {
            purchase.adopt_order(&mut write, order_id).await?;
            Next::Done("Its order is now known.".to_owned())
        } else if matches!(capture.status, CaptureStatus::Declined { .. }) {
            Next::Done("That order's capture was declined.".to_owned())
        } else {
            sql!(
                "UPDATE jobs SET account_id = $3 WHERE kind = $1 AND subject_id = $2",
                JobKind::Webhook,
                event_id,
                purchase.account_id
            )
            .run(write.db())
            .await?;
            Next::Stuck(format!(
                "{0} shows a payment for purchase {id} that Procura did not ask for: order {order_id}. Refund it at {0}.",
                rail.label()
            ))
        };
        write.commit().await?;
        Ok(next)
    }
}
