//! The post to the one address that the operator set for the whole server, for each held cart.

use async_trait::async_trait;

use super::Notifications;
use crate::{
    Result,
    id::PurchaseId,
    identity::Profile,
    job::JobOutcome,
    purchase::{Purchase, PurchaseState},
};

/// A message for a person. It contains no text from a seller or an agent.
pub struct Notification {
    pub text: String,
    /// Only the purchase's approvers can act on this page.
    pub url: String,
}

#[async_trait]
pub trait Notifier: Send + Sync {
    /// Delivers it. The error is shown to the operator, so it must not contain a secret.
    async fn send(&self, notification: &Notification) -> Result<(), String>;
}

impl Notifications {
    pub(crate) async fn notify(&self, id: &PurchaseId) -> Result<JobOutcome> {
        let purchase = Purchase::load(&mut *self.db.read().await?, id).await?;
        let waiting = purchase.state == PurchaseState::AwaitingApproval;
        let Some(notifier) = self.notifier.as_ref().filter(|_| waiting) else {
            return Ok(JobOutcome::Done("There is no need to tell anyone now.".to_owned()));
        };
        let (mut conn, mut names) = (self.db.read().await?, Vec::new());
        for approver in purchase.pending_approvers(&mut conn).await? {
            let name = Profile::load(&mut conn, &approver).await?.name;
            names.push(name.unwrap_or_else(|| "a demo visitor".to_owned()));
        }
        drop(conn);
        names.sort();
        let text = format!(
            "{} wants to spend {}, and waits for {} to approve it.",
            purchase.agent_name,
            purchase.cart().total(),
            names.join(", "),
        );
        Ok(
            match notifier
                .send(&Notification { text, url: self.site.url(&format!("/approvals/{id}")) })
                .await
            {
                Ok(()) => JobOutcome::Done("The notification was sent.".to_owned()),
                Err(why) => JobOutcome::Retry(format!("The notification was not taken: {why}.")),
            },
        )
    }
}
