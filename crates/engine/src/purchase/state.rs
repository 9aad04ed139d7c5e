//! The purchase's state machine. Every transition is logged, and updates the budget hold.

use procura_gate::Verdict;
use procura_proof::{
    receipt::AuditRef,
    record::{Event, ReleaseReason},
};
use serde::Serialize;
use strum::{AsRefStr, EnumString, VariantArray};
use utoipa::ToSchema;

use super::{
    Purchase, PurchaseRefusal, familiar::remember_approved, limit_counters::LimitCounters,
};
use crate::{Error, Result, amount::Cents, catalog::return_stock, db::Tx, job::JobKind};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, AsRefStr, EnumString, VariantArray, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PurchaseState {
    Blocked,
    AwaitingApproval,
    Paying,
    /// The processor's answer was lost. The hold stays until it is known.
    InDoubt,
    /// The capture is pending at the processor.
    Settling,
    Paid,
    Failed,
    Declined,
    Expired,
    Cancelled,
    Refunded,
}

stored_by_name!(PurchaseState);

impl From<Verdict> for PurchaseState {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Allow => Self::Paying,
            Verdict::Ask => Self::AwaitingApproval,
            Verdict::Block => Self::Blocked,
        }
    }
}

impl PurchaseState {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    /// Whether budget is reserved and the outcome is still open.
    pub fn holds(self) -> bool {
        matches!(self, Self::AwaitingApproval | Self::Paying | Self::InDoubt | Self::Settling)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Blocked => "Blocked",
            Self::AwaitingApproval => "Waiting for approval",
            Self::Paying => "Paying",
            Self::InDoubt => "In doubt",
            Self::Settling => "Settling",
            Self::Paid => "Paid",
            Self::Failed => "Payment failed",
            Self::Declined => "Declined",
            Self::Expired => "Expired",
            Self::Cancelled => "Cancelled",
            Self::Refunded => "Refunded",
        }
    }

    /// The state after `event`, if it may happen now. `committed` says whether a charge has begun.
    fn after(self, committed: bool, event: &Event) -> Option<Self> {
        use PurchaseState::*;
        use ReleaseReason as Why;
        match (self, committed, event) {
            (AwaitingApproval, false, Event::Approval { .. }) => Some(Paying),
            (Paying, false, Event::Charge { .. }) => Some(Paying),
            (AwaitingApproval | Paying, false, Event::Release { reason, .. }) => {
                Some(match reason {
                    Why::Declined => Declined,
                    Why::ApprovalExpired | Why::MandateExpired => Expired,
                    Why::CancelledAtProcessor
                    | Why::MandatePaused
                    | Why::MandateRevoked
                    | Why::MandateChanged => Cancelled,
                    Why::WalletUnlinked | Why::PaymentFailed | Why::OperatorReleased => Failed,
                })
            }
            (Paying, true, Event::InDoubt { .. }) => Some(InDoubt),
            (Paying | InDoubt, true, Event::Settling { .. }) => Some(Settling),
            (Paying | InDoubt | Settling, true, Event::Capture { .. }) => Some(Paid),
            (
                Paying | InDoubt | Settling,
                true,
                Event::Release { reason: Why::PaymentFailed | Why::OperatorReleased, .. },
            ) => Some(Failed),
            (Paid, true, Event::Refund { .. }) => Some(Paid),
            _ => None,
        }
    }
}

impl Purchase {
    pub(crate) fn allows(&self, event: &Event) -> bool {
        self.state.after(self.committed_at.is_some(), event).is_some()
    }

    /// Applies `event` and logs it. This is the only way that a purchase changes state. The
    /// purchase must have been loaded in `tx`.
    pub(crate) async fn advance(&mut self, tx: &mut Tx, event: Event) -> Result<AuditRef> {
        let mut state =
            self.state.after(self.committed_at.is_some(), &event).ok_or_else(|| self.too_late())?;
        let (total, share) = (Cents(self.cart().total_cents), self.share());
        let released = matches!(event, Event::Release { .. });
        let refunded_before = self.refunded_cents().0;
        let mut change_cents = if released { -total } else { Cents::ZERO };
        match event {
            Event::Capture { .. } => self.spent_cents = total,
            Event::Refund { refunded_cents, .. } => {
                change_cents = -Cents(refunded_cents);
                self.spent_cents = self.spent_cents + change_cents;
                if self.spent_cents == 0 {
                    state = PurchaseState::Refunded;
                }
            }
            Event::Approval { pay_with, .. } => self.pay_with = pay_with,
            Event::Charge { .. } => self.committed_at = Some(tx.now),
            Event::Release { reason, .. } => self.release_reason = Some(reason),
            _ => {}
        }
        if self.state == PurchaseState::AwaitingApproval {
            tx.cancel_timer(JobKind::ExpireApproval, &self.id).await?;
        }
        if !state.holds() {
            self.wallet = None;
        }
        self.state = state;
        self.update_period_spend(tx.conn(), share, released).await?;
        if change_cents != 0 {
            let refunded = (!released).then(|| self.refunded_cents().0);
            LimitCounters::change_stored(
                tx.conn(),
                &self.mandate_id,
                &self.decision,
                Some(refunded_before),
                refunded,
            )
            .await?;
        }
        if matches!(event, Event::Approval { .. }) {
            remember_approved(tx.conn(), &self.mandate_id, &self.decision).await?;
        }
        sql!(
            "UPDATE purchases SET state = $2, held_cents = $3, spent_cents = $4, counted = $5, pay_with = $6,
               committed_at = $7, release_reason = $8, wallet_token = $9, pending_approval = NULL
             WHERE id = $1",
            self.id,
            state,
            if state.holds() { total } else { Cents::ZERO },
            self.spent_cents,
            !released,
            self.pay_with,
            self.committed_at,
            self.release_reason,
            self.wallet.as_ref().map(|wallet| &wallet.0),
        )
        .run(tx.conn())
        .await?;
        if released && self.order_id.is_some() {
            // The buyer may have paid that order already, or may still pay it.
            self.schedule_reconcile(tx).await?;
        }
        if released {
            return_stock(tx, &self.id).await?;
        }
        tx.log_for(&self.mandate_id, change_cents, event).await
    }

    pub(crate) async fn release(&mut self, tx: &mut Tx, reason: ReleaseReason) -> Result<()> {
        self.advance(tx, Event::Release { purchase_id: self.id.to_string(), reason })
            .await
            .map(drop)
    }

    pub(crate) fn too_late(&self) -> Error {
        PurchaseRefusal::NoLongerWaiting.because(format!(
            "This purchase is no longer waiting. Its state is now “{}”.",
            self.state.label()
        ))
    }
}
