//! What may follow a decision: approval, charge, capture or release, and what follows those.

use std::io::BufRead;

use jiff::Timestamp;
use procura_gate::{MandateStatus, Verdict};

use super::{
    Chain, Check, Checked, Given, Lines, Promise, consent::Authorized, key, spending::Hold,
};
use crate::{
    Digest,
    mandate::approval_challenge,
    passkey::Assertion,
    receipt::{AuditRef, Payment},
    record::{Event, PayWith, PayoutState, Record, ReleaseReason, SellerAnswer},
};

pub struct Purchase {
    pub chain: usize,
    stage: Stage,
    hold: Hold,
    refundable_cents: i64,
    paid_out_cents: i64,
    /// Dropped when the hold ends, so that a long log needs little memory.
    promise: Option<Box<Promise>>,
    /// A paid tool call, once it counts as spent.
    call: Option<Box<Authorized>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Asking,
    Authorised,
    Charging,
    InDoubt,
    Settling,
    Released,
    CapturedLate,
    Paid(Option<SellerAnswer>),
}

impl Purchase {
    pub fn held(chain: usize, hold: Hold, promise: Promise) -> Self {
        let allowed = promise.decision.verdict == Verdict::Allow;
        let stage = if allowed { Stage::Authorised } else { Stage::Asking };
        Self {
            chain,
            stage,
            hold,
            refundable_cents: 0,
            paid_out_cents: 0,
            promise: Some(Box::new(promise)),
            call: None,
        }
    }

    pub fn holds(&self) -> bool {
        self.promise.is_some()
    }

    /// Applies the purchase's next record. Returns the amount by which it must move the running
    /// total.
    pub(super) fn advance(
        &mut self,
        given: &mut Given,
        chain: &mut Chain,
        (record, record_hash): (&Record, Digest),
        receipts: &mut Lines<impl BufRead>,
    ) -> Checked<i64> {
        if let Some(call) = &mut self.call {
            let Event::Consent { jws, .. } = &record.event else {
                let detail = "Only a reported settlement can follow a paid tool call.";
                return Err(Check::BoundsSettlement.fails(detail));
            };
            return call.report(given, jws).map(|()| 0);
        }
        self.stage = self.stage.after(&record.event)?;
        match (&record.event, self.promise.as_deref()) {
            (
                Event::Approval { cart_hash, assertion, pay_with, covers_pay_with, .. },
                Some(promise),
            ) => {
                require!(
                    *cart_hash == promise.cart.hash,
                    RequestCart,
                    "Another cart was approved."
                );
                let pay_with = covers_pay_with.then_some(*pay_with);
                check_approval(given, chain, promise, pay_with, assertion.as_ref())?;
                chain.spending.approve(self.hold);
            }
            (Event::Charge { .. }, _) => check_life(chain, record.at)?,
            (Event::Capture { receipt_id, payment, .. }, Some(promise)) => {
                let status = promise.paid_call.map(|(call, _)| Payment::status_of(call));
                let agreed = (self.hold.cents, promise.rail.as_ref(), status);
                let paid =
                    (payment.amount_cents, payment.processor.as_str(), payment.status.as_deref());
                require!(
                    paid == agreed,
                    RequestPayment,
                    "The amount or the rail is not the decision's."
                );
                check_reference(given, payment)?;
                given.use_once("receipt id", receipt_id)?;
                let audit = AuditRef { seq: record.seq, record_hash };
                let receipt = promise.check(
                    given.trust,
                    receipts.next()?,
                    receipt_id,
                    payment,
                    (audit, record.clock_time()),
                )?;
                self.call =
                    promise.paid_call.map(|(_, calls)| Box::new(Authorized::new(&receipt, calls)));
                given.tally.paid_calls += u64::from(self.call.is_some());
                chain.spending.capture(self.hold);
                (self.refundable_cents, self.promise) = (self.hold.cents, None);
                given.tally.receipts += 1;
            }
            (Event::Release { .. }, _) => {
                chain.spending.release(self.hold);
                self.promise = None;
                return Ok(-self.hold.cents);
            }
            (Event::LateCapture { payment, .. }, _) => {
                check_reference(given, payment)?;
                self.refundable_cents = payment.amount_cents;
            }
            (Event::Refund { refunded_cents, .. }, _) => {
                let left = chain.terms()?.policy.money(self.refundable_cents);
                let fits = (1..=left.cents).contains(refunded_cents);
                require!(fits, BoundsRefund, "Only {left} was captured and not yet refunded.");
                self.refundable_cents -= refunded_cents;
                if self.stage != Stage::CapturedLate {
                    chain.spending.refund(self.hold, *refunded_cents);
                    return Ok(-refunded_cents);
                }
            }
            (Event::Payout { purchase_id, payout_id, state, payout_cents }, _) => {
                let id = format!("{purchase_id} {payout_cents} {payout_id}");
                if given.used.insert(key("payout", &id)) {
                    let fits = (0..=self.hold.cents - self.paid_out_cents).contains(payout_cents);
                    require!(fits, BoundsSettlement, "Payouts come to more than was captured.");
                    self.paid_out_cents += payout_cents;
                }
                if *state == PayoutState::Returned {
                    given.use_once("payout's return", &id)?;
                    self.paid_out_cents -= payout_cents;
                }
            }
            _ => {}
        }
        Ok(0)
    }
}

impl Stage {
    fn after(self, event: &Event) -> Checked<Self> {
        use {ReleaseReason::*, Stage::*};
        let refuse =
            |check: Check, why| Err(check.fails(format!("This {} {why}.", event.as_ref())));
        Ok(match (self, event) {
            (Asking, Event::Approval { .. }) => Authorised,
            (Authorised, Event::Charge { .. }) => Charging,
            (Charging, Event::InDoubt { .. }) => InDoubt,
            (Charging | InDoubt, Event::Settling { .. }) => Settling,
            (Charging | InDoubt | Settling, Event::Capture { .. }) => Paid(None),
            (Asking | Authorised, Event::Release { .. })
            | (
                Charging | InDoubt | Settling,
                Event::Release { reason: PaymentFailed | OperatorReleased, .. },
            ) => Released,
            (Released, Event::LateCapture { .. }) => CapturedLate,
            (Paid(None), Event::Answer { answer, .. }) => Paid(Some(*answer)),
            (Paid(_) | CapturedLate, Event::Refund { .. } | Event::Dispute { .. })
            | (Paid(Some(SellerAnswer::Accepted)), Event::Shipment { .. } | Event::Payout { .. }) => {
                self
            }
            (Asking, Event::Charge { .. } | Event::Capture { .. }) => {
                return refuse(Check::BoundsAuthority, "has neither an ALLOW nor an approval");
            }
            (_, Event::Refund { .. }) => return refuse(Check::BoundsRefund, "follows no capture"),
            (
                _,
                Event::Answer { .. }
                | Event::Shipment { .. }
                | Event::Payout { .. }
                | Event::Dispute { .. },
            ) => return refuse(Check::BoundsSettlement, "cannot follow the purchase's records"),
            _ => return refuse(Check::BoundsHold, "cannot follow the purchase's records"),
        })
    }
}

fn check_approval(
    given: &mut Given,
    chain: &Chain,
    promise: &Promise,
    pay_with: Option<PayWith>,
    assertion: Option<&Assertion>,
) -> Checked {
    let Some(key) = &chain.terms()?.passkey else {
        given.tally.session_approvals += 1;
        return Ok(());
    };
    let refused =
        |why: String| Check::BoundsApproval.fails(format!("The approval is refused: {why}."));
    let assertion = assertion.ok_or_else(|| refused("no passkey signed it".to_owned()))?;
    let challenge = approval_challenge(&promise.decision.purchase_id, promise.cart.hash, pay_with)
        .map_err(|cause| refused(cause.to_string()))?;
    let site = given.trust.site(&assertion.claimed_origin().unwrap_or_default());
    assertion.verify(key, challenge, &site).map(drop).map_err(|error| refused(error.to_string()))
}

fn check_life(chain: &Chain, at: Timestamp) -> Checked {
    let status = chain.status;
    require!(
        status == MandateStatus::Active,
        TimeLife,
        "The mandate was {} before this charge.",
        status.as_ref()
    );
    require!(
        !chain.terms()?.policy.has_ended(at),
        TimeLife,
        "The mandate ended before this charge."
    );
    Ok(())
}

fn check_reference(given: &mut Given, payment: &Payment) -> Checked {
    let named = !payment.order_id.is_empty() && !payment.capture_id.is_empty();
    require!(named, RequestPayment, "The payment lacks the processor's reference.");
    let Payment { processor, status, capture_id, .. } = payment;
    given.use_once("capture id", format!("{processor} {status:?} {capture_id}"))
}
