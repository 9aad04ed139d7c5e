//! Sends one message to one address: a browser by Web Push, a mailbox by SMTP, an ntfy topic or a
//! webhook. Every URL goes through the guarded client. This crate stores nothing and never retries.

mod address;
mod email;
mod ntfy;
mod push;
mod sender;
mod webhook;

pub use address::{Address, Kind};
pub use email::{MailSettingError, Mailer};
pub use push::{PushIdentity, Subscription};
pub use sender::{Failure, Message, Network, Sender};
