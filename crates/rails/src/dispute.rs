use async_trait::async_trait;
use jiff::Timestamp;
use procura_gate::Money;

use crate::RailError;

/// A buyer's complaints, and the tracking and evidence that answer them.
#[async_trait]
pub trait Disputes: Send + Sync {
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
