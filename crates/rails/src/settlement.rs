//! What happens to money after its capture.

use async_trait::async_trait;
use jiff::Timestamp;
use procura_gate::Money;

use crate::{Capture, Order, RailError, WalletToken};

/// Refunds, payouts, disputes and the events that report them. As with
/// [`PaymentRail`](crate::PaymentRail), repeating a call never moves money twice.
#[async_trait]
pub trait Settlement: Send + Sync {
    /// How long the processor remembers the id of a refund or a payout.
    fn settlement_replay_window_secs(&self) -> i64;

    /// All that the processor has on an order's payment, or `None` if it has no capture.
    async fn statement(
        &self,
        order: Order<'_>,
        order_id: &str,
    ) -> Result<Option<Statement>, RailError>;

    /// `reference` is our id for this refund. The answer's amount is the one asked for.
    async fn refund(
        &self,
        reference: &str,
        capture_id: &str,
        amount: Money,
    ) -> Result<Refund, RailError>;

    async fn look_up_refund(&self, refund_id: &str) -> Result<Refund, RailError>;

    /// Returns the batch id, which says nothing yet of the money. A repeat adopts the first batch.
    async fn pay_out(&self, payout: PayoutOrder<'_>) -> Result<String, RailError>;

    /// The batch's one item. A batch that was not made for `payout_id` is `Rejected`.
    async fn look_up_payout(&self, payout_id: &str, batch_id: &str) -> Result<Payout, RailError>;

    /// Takes back a payout while it is unclaimed.
    async fn cancel_payout(&self, batch_id: &str) -> Result<(), RailError>;

    /// `carrier` is as the seller typed it.
    async fn add_tracking(
        &self,
        order_id: &str,
        capture_id: &str,
        shipment: &Shipment,
    ) -> Result<(), RailError>;

    /// Each dispute of this capture, read in full.
    async fn disputes(&self, capture_id: &str) -> Result<Vec<Dispute>, RailError>;

    /// Not protected against repeats: read the dispute first.
    async fn provide_evidence(
        &self,
        dispute_id: &str,
        evidence: Evidence<'_>,
    ) -> Result<(), RailError>;

    async fn wallet_exists(&self, wallet: &WalletToken) -> Result<bool, RailError>;

    /// The event's id if the processor vouches for exactly these bytes, else `None`.
    /// Header names are lowercase.
    async fn verify_event(
        &self,
        headers: &[(String, String)],
        body: &[u8],
    ) -> Result<Option<String>, RailError>;

    /// What a verified event is about, reading resources back as needed. It is a pointer only:
    /// nothing that the event says of a status or an amount is passed on.
    async fn event_subject(&self, body: &str) -> Result<EventSubject, RailError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// A capture that was later refunded or reversed still has the status `Completed`.
    pub capture: Capture,
    /// What the processor keeps, less any part that it gave back with a refund.
    pub fee_cents: i64,
    /// Whoever made them, reversals included.
    pub refunds: Vec<Refund>,
    /// The processor says that the whole capture has gone back to the buyer.
    pub fully_returned: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refund {
    pub id: String,
    /// Our id, if the refund carries one.
    pub reference: Option<String>,
    /// Always positive.
    pub amount: Money,
    pub status: RefundStatus,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefundStatus {
    Completed,
    Pending,
    Failed { reason: String },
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shipment {
    pub carrier: String,
    pub number: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispute {
    pub id: String,
    /// The processor's code, such as `UNAUTHORISED`.
    pub reason: String,
    pub amount: Money,
    pub status: DisputeStatus,
    pub respond_by: Option<Timestamp>,
    /// The processor offers that action now.
    pub accepts_evidence: bool,
    /// The notes of the evidence that it has from us.
    pub evidence_notes: Vec<String>,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DisputeStatus {
    NeedsResponse,
    /// Open, and waiting for the buyer or the processor.
    UnderReview,
    /// Closed at no cost to us.
    Won,
    /// Closed, and this much went back to the buyer from our funds.
    Lost {
        refunded_cents: i64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    /// 1 to 2,000 characters.
    pub notes: &'a str,
    pub shipment: Option<&'a Shipment>,
    pub pdf: &'a [u8],
}

#[derive(Clone, Debug)]
pub enum EventSubject {
    /// An order, or its capture, refund or dispute.
    Payment {
        purchase_id: String,
        order_id: String,
    },
    Payout {
        purchase_id: String,
    },
    Wallet(WalletToken),
    /// A kind of event that we do not act on, or a resource that is not from a purchase.
    Other,
}
