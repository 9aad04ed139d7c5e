//! Changes to a person that reach across the other domains: suspension, recovery and removal.

mod changes;
mod guest_erasure;
mod passkey_removal;
mod recovery;
mod refusal;

use std::sync::Arc;

use crate::{
    db::Database, identity::Identity, log::Log, mandate::Mandates, notification::Notifications,
};
pub use changes::{ChangeMember, MemberChange, Restriction};
pub use passkey_removal::{PasskeyUses, RemovePasskey};
pub use recovery::Recovered;
pub use refusal::MembershipRefusal;

pub struct Membership {
    pub(crate) db: Arc<Database>,
    pub(crate) log: Arc<Log>,
    pub(crate) identity: Arc<Identity>,
    pub(crate) mandates: Arc<Mandates>,
    pub(crate) notifications: Arc<Notifications>,
}
