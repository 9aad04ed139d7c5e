use async_trait::async_trait;
use procura_gate::Money;

use crate::RailError;

/// Passing captured money on to a seller.
#[async_trait]
pub trait Payouts: Send + Sync {
    /// How long the processor remembers the id of a payout.
    fn payout_replay_window_secs(&self) -> i64;

    /// Returns the batch id, which says nothing yet of the money. A repeat adopts the first batch.
    async fn pay_out(&self, payout: PayoutOrder<'_>) -> Result<String, RailError>;

    /// The batch's one item. A batch that was not made for `payout_id` is `Rejected`.
    async fn look_up_payout(&self, payout_id: &str, batch_id: &str) -> Result<Payout, RailError>;

    /// Takes back a payout while it is unclaimed.
    async fn cancel_payout(&self, batch_id: &str) -> Result<(), RailError>;
}

#[derive(Clone, Copy, Debug)]
pub struct PayoutOrder<'a> {
    /// The sender's batch id, which is the only guard against paying twice.
    pub payout_id: &'a str,
    /// The sender's item id.
    pub purchase_id: &'a str,
    /// An email address.
    pub receiver: &'a str,
    pub amount: Money,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payout {
    pub status: PayoutStatus,
    /// What the processor keeps for it, as things stand.
    pub fee_cents: i64,
    /// The processor's code for anything but success.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PayoutStatus {
    /// Also on hold, and any status that we do not know.
    Pending,
    Unclaimed,
    Succeeded,
    /// The money is back with us: failed, blocked, denied, returned, refunded or reversed.
    Returned,
}
