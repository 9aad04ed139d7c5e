//! Telling people outside the pages: their channels, the events that become notices, and sending.
//! The worker derives most notices from the log, so a purchase does no work for them.

mod audience;
mod channels;
mod counts;
mod delivery;
mod email_code;
mod events;
mod gathering;
mod log_reader;
mod push_key;
mod refusal;
mod reminders;
mod server_wide;

use std::sync::{Arc, OnceLock};

pub use procura_channels::Kind as ChannelKind;
use procura_channels::{PushIdentity, Sender};

use crate::{
    Result,
    db::{Database, Tx},
    id::AccountId,
    identity::Identity,
    payment::Payments,
    site::Site,
};
pub use channels::{AddChannel, ChannelOptions, ChooseTopics, RemoveChannel};
pub use refusal::NotificationRefusal;
pub use server_wide::{Notification, Notifier};

pub struct Notifications {
    pub(crate) db: Arc<Database>,
    pub(crate) site: Arc<Site>,
    pub(crate) identity: Arc<Identity>,
    pub(crate) payments: Arc<Payments>,
    pub(crate) notifier: Option<Arc<dyn Notifier>>,
    pub(crate) sender: Option<Arc<dyn Sender>>,
    pub(crate) push_identity: OnceLock<PushIdentity>,
}

/// Deletes a person's channels and all that waits for them.
pub(crate) async fn erase_notifications(tx: &mut Tx, account_id: &AccountId) -> Result<()> {
    tx.delete_channels(account_id).await?;
    counts::erase(tx, account_id).await
}
