//! A message, and the sending of it.

use std::sync::Arc;

use async_trait::async_trait;
use procura_outbound::{Client, StatusCode};
use serde::Serialize;
use url::Url;

use crate::{Address, Mailer, PushIdentity, ntfy, push, webhook};

/// Plain text throughout. As JSON it must be under 3,900 bytes, which is all that Web Push carries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    /// Names the kind of event, for a program.
    pub event: String,
    pub title: String,
    pub body: String,
    pub url: String,
    /// Whether it should wake a sleeping phone.
    pub urgent: bool,
}

/// Why a message was not taken. It never holds a URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The address will never work again.
    #[error("the browser has ended this subscription")]
    Gone,
    #[error("{0}")]
    Other(String),
}

#[async_trait]
pub trait Sender: Send + Sync {
    fn sends_email(&self) -> bool;

    /// Refuses a URL that could never be sent to. It connects to nothing.
    fn check(&self, url: &Url) -> Result<(), Failure>;

    /// Takes at most 20 seconds.
    async fn send(
        &self,
        to: &Address,
        message: &Message,
        from: &PushIdentity,
    ) -> Result<(), Failure>;
}

pub struct Network {
    pub http: Arc<Client>,
    pub mailer: Option<Mailer>,
}

#[async_trait]
impl Sender for Network {
    fn sends_email(&self) -> bool {
        self.mailer.is_some()
    }

    fn check(&self, url: &Url) -> Result<(), Failure> {
        self.http.check(url).map_err(Failure::because)
    }

    async fn send(
        &self,
        to: &Address,
        message: &Message,
        from: &PushIdentity,
    ) -> Result<(), Failure> {
        let request = match (to, &self.mailer) {
            (Address::Email(to), Some(mailer)) => return mailer.send(to, message).await,
            (Address::Email(_), None) => {
                return Err(Failure::because("this server sends no email"));
            }
            (Address::Push(subscription), _) => push::request(subscription, message, from)?,
            (Address::Ntfy(url), _) => ntfy::request(url, message),
            (Address::Webhook(url), _) => webhook::request(url, message),
        };
        match (to, self.http.send(request).await.map_err(Failure::because)?.status) {
            (_, status) if status.is_success() => Ok(()),
            (Address::Push(_), StatusCode::NOT_FOUND | StatusCode::GONE) => Err(Failure::Gone),
            (_, status) => Err(Failure::Other(format!("the answer was {status}"))),
        }
    }
}

impl Failure {
    pub(crate) fn because(cause: impl ToString) -> Self {
        Self::Other(cause.to_string())
    }
}
