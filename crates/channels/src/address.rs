//! Where a message can go, read from what a person or their browser gave.

use lettre::message::Mailbox;
use serde::Serialize;
use strum::{AsRefStr, EnumString};
use url::{Host, Url};

use crate::Subscription;

const MAX_BYTES: usize = 4_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Push,
    Email,
    Ntfy,
    Webhook,
}

/// It has no `Debug`, because whoever learns one of these URLs can post to it, or read from it.
#[derive(Clone, PartialEq, Eq)]
pub enum Address {
    Push(Box<Subscription>),
    Email(lettre::Address),
    Ntfy(Url),
    Webhook(Url),
}

impl Address {
    /// The error continues a sentence that begins "The address".
    pub fn parse(kind: Kind, text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        if text.len() > MAX_BYTES {
            return Err("must be at most 4,000 characters");
        }
        match kind {
            Kind::Push => Subscription::parse(text)
                .map(|subscription| Self::Push(subscription.into()))
                .ok_or("is not a browser's push subscription"),
            Kind::Email => mailbox(text)
                .map(Self::Email)
                .ok_or("must be one email address, such as you@example.com"),
            Kind::Ntfy => url(text)
                .filter(|url| url.path() != "/")
                .map(Self::Ntfy)
                .ok_or("must be a topic's URL, such as https://ntfy.sh/your-topic"),
            Kind::Webhook => url(text)
                .map(Self::Webhook)
                .ok_or("must be a URL, such as https://example.com/hook"),
        }
    }

    /// `None` for email.
    pub fn url(&self) -> Option<&Url> {
        match self {
            Self::Push(subscription) => Some(&subscription.endpoint),
            Self::Email(_) => None,
            Self::Ntfy(url) | Self::Webhook(url) => Some(url),
        }
    }

    /// The part that is no secret: an email address, or a URL's host.
    pub fn label(&self) -> &str {
        match self {
            Self::Email(address) => address.as_ref(),
            _ => self.url().and_then(Url::host_str).unwrap_or_default(),
        }
    }

    /// Whether it is at a push service that one of the main browsers uses.
    pub fn is_known_push_service(&self) -> bool {
        matches!(self, Self::Push(subscription) if subscription.is_at_known_service())
    }
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Push => "Push",
            Self::Email => "Email",
            Self::Ntfy => "ntfy",
            Self::Webhook => "Webhook",
        }
    }
}

/// Also takes `Name <address>` and `mailto:address`, as they are pasted. A bare host or an IP
/// address after the @ would name a machine near the mail server, so both are refused.
fn mailbox(text: &str) -> Option<lettre::Address> {
    let address = text.strip_prefix("mailto:").unwrap_or(text).parse::<Mailbox>().ok()?.email;
    let Host::Domain(domain) = Host::parse(address.domain()).ok()? else { return None };
    lettre::Address::new(address.user(), &domain).ok().filter(|_| domain.contains('.'))
}

/// People often leave the scheme out.
fn url(text: &str) -> Option<Url> {
    if text.contains(char::is_whitespace) {
        return None;
    }
    let url = match text.contains("://") {
        true => Url::parse(text).ok(),
        false => Url::parse(&format!("https://{text}")).ok().filter(|_| text.contains('/')),
    };
    url.filter(Url::has_host)
}
