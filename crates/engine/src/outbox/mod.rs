//! Each person's channels, and the notices that wait for them. Any later domain queues one with
//! [`Tx::notify`](crate::db::Tx::notify). The `notification` domain sends them.

mod channel;
mod claim;
mod notice;
mod queue;
mod topic;

pub(crate) use channel::NewChannel;
pub use channel::{Channel, ChannelState, LastResult};
pub(crate) use claim::{Claim, Waiting, claim_channels, give_up_old_notices};
pub use notice::Notice;
pub(crate) use notice::shortened;
pub(crate) use queue::Closing;
pub use topic::Topic;
