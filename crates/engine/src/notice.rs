//! Telling a person of a held purchase when they are not watching the page.

use std::sync::Arc;

use async_trait::async_trait;

use crate::{Account, Engine, Purchase, PurchaseState, Result, jobs::Next};

/// Holds nothing that a seller or an agent wrote.
pub struct Notice {
    pub text: String,
    /// Only the purchase's owner can act on this page.
    pub url: String,
}

#[async_trait]
pub trait Notifier: Send + Sync {
    /// The error is shown to the operator, so it holds no secret.
    async fn send(&self, notice: &Notice) -> Result<(), String>;
}

impl Engine {
    pub fn with_notifier(self, notifier: Option<Arc<dyn Notifier>>) -> Self {
        Self { notifier, ..self }
    }

    pub(crate) async fn notify(&self, id: &str) -> Result<Next> {
        let purchase = Purchase::load(&mut *self.store.read().await?, id).await?;
        let waiting = purchase.state == PurchaseState::AwaitingApproval;
        let Some(notifier) = self.notifier.as_ref().filter(|_| waiting) else {
            return Ok(Next::Done("There is no need to tell anyone now.".to_owned()));
        };
        let name = self.profile(&Account { id: purchase.account_id.clone() }).await?.name;
        let text = format!(
            "{} wants to spend {}, and waits for {} to approve it.",
            purchase.agent_name,
            purchase.cart().total(),
            name.as_deref().unwrap_or("a demo visitor"),
        );
        Ok(
            match notifier.send(&Notice { text, url: self.url(&format!("/approvals/{id}")) }).await
            {
                Ok(()) => Next::Done("The notice was sent.".to_owned()),
                Err(why) => Next::Retry(format!("The notice was not taken: {why}.")),
            },
        )
    }
}
