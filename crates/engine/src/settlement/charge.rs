//! Charging through a processor, and booking its answer.

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use procura_proof::record::Event;
use procura_rails::{
    Capture, CaptureStatus, Order, OrderStatus, Processor, RailError, WalletToken,
};

use super::Settlement;
use crate::{
    Error, Result,
    db::{GroupTx, Tx},
    identity::shipping_address,
    job::JobOutcome,
    purchase::{Collector, Purchase},
};

/// How long a charge waits for a processor that cannot be reached.
const PATIENCE: SignedDuration = SignedDuration::from_mins(5);

#[async_trait]
impl Collector for Settlement {
    async fn collect(
        &self,
        mut tx: GroupTx,
        mut purchase: Purchase,
        committed_at: Timestamp,
    ) -> Result<JobOutcome> {
        let rail = self.payments.rail(purchase.rail())?;
        let replay_window_secs = rail.wallets().map(|wallets| wallets.replay_window_secs());
        if purchase.order_id.is_none()
            && replay_window_secs
                .is_some_and(|secs| self.payments.idempotency_window_elapsed(committed_at, secs))
        {
            let why = "The processor may have forgotten the request id, so asking again could charge twice";
            let next = self.fail_unless_doubtful(&mut tx, &mut purchase, why).await?;
            tx.commit().await?;
            return Ok(next);
        }
        let token =
            purchase.wallet.as_ref().map(|it| self.payments.wallet_token(&purchase.payer_id, it));
        let token = token.transpose()?;
        let ship_to = shipping_address(tx.conn(), &purchase.account_id).await?;
        let order = Order { ship_to: ship_to.as_ref(), ..purchase.rail_order() };
        let request = ask_processor(rail, &purchase, order, token.as_ref());
        let (mut tx, answer) = self.payments.send_counted(tx, &purchase, request).await?;
        let purchase = Purchase::load(tx.conn(), &purchase.id).await?;
        let next = self.book_charge(&mut tx, purchase, token, answer).await?;
        tx.commit().await?;
        Ok(next)
    }
}

impl Settlement {
    async fn book_charge(
        &self,
        tx: &mut Tx,
        mut purchase: Purchase,
        token: Option<WalletToken>,
        answer: Result<Capture, RailError>,
    ) -> Result<JobOutcome> {
        if !purchase.state.holds() {
            // The operator released the hold meanwhile, so any money that came must go back.
            if let Ok(capture) = answer {
                purchase.adopt_order(tx, &capture.order_id).await?;
            }
            return Ok(JobOutcome::Done("Already settled.".to_owned()));
        }
        if let (Err(RailError::WalletGone(_)), Some(token)) = (&answer, &token) {
            self.payments.forget_wallet(tx, purchase.rail(), token).await?;
        }
        match answer {
            Ok(capture) => self.book_capture(tx, &mut purchase, capture).await,
            Err(error) => self.book_charge_error(tx, &mut purchase, error).await,
        }
    }

    /// Books a capture. A completed one's log record, receipt and sale are written in one
    /// transaction.
    async fn book_capture(
        &self,
        tx: &mut Tx,
        purchase: &mut Purchase,
        capture: Capture,
    ) -> Result<JobOutcome> {
        purchase.save_capture(tx, &capture, None).await?;
        match &capture.status {
            CaptureStatus::Completed => {
                let receipt = self.purchases.issue_receipt(tx, purchase, &capture).await?;
                let audit =
                    receipt.audit.ok_or_else(|| Error::internal("a receipt has no record"))?;
                self.open_sale(tx, purchase, &capture, audit.seq).await?;
                Ok(JobOutcome::Done(format!(
                    "Captured {} as {}.",
                    capture.amount, capture.capture_id
                )))
            }
            CaptureStatus::Pending { reason } => {
                let settling = Event::Settling { purchase_id: purchase.id.to_string() };
                purchase.keep_hold(tx, settling, reason).await?;
                Ok(JobOutcome::Retry(format!("The capture is pending: {reason}.")))
            }
            CaptureStatus::Declined { reason } => {
                self.purchases.fail_payment(tx, purchase, reason).await
            }
        }
    }

    async fn book_charge_error(
        &self,
        tx: &mut Tx,
        purchase: &mut Purchase,
        error: RailError,
    ) -> Result<JobOutcome> {
        let why = error.to_string();
        // A processor that takes money without our request may have the buyer's already.
        let may_have_paid = self.payments.rail(purchase.rail())?.late_payment_window_secs() > 0;
        let out_of_patience = !may_have_paid
            && purchase.committed_at.is_some_and(|at| tx.now.duration_since(at) > PATIENCE);
        match error {
            // A decline is final: had an earlier request with this id paid, the processor would
            // have returned that payment.
            RailError::Declined(_) => self.purchases.fail_payment(tx, purchase, &why).await,
            RailError::InDoubt(_) => {
                purchase.keep_hold(tx, in_doubt(purchase), &why).await?;
                Ok(JobOutcome::Retry(format!("The answer was lost: {why}.")))
            }
            RailError::NotSent(_) if purchase.unanswered_requests > 0 || !out_of_patience => {
                Ok(JobOutcome::Retry(format!("The processor could not be reached: {why}.")))
            }
            RailError::NotSent(_)
            | RailError::WalletGone(_)
            | RailError::Rejected(_)
            | RailError::NotApproved => self.fail_unless_doubtful(tx, purchase, &why).await,
        }
    }

    /// Fails the payment, unless an earlier request went unanswered. That one may have paid, so the
    /// hold stays and the operator decides.
    async fn fail_unless_doubtful(
        &self,
        tx: &mut Tx,
        purchase: &mut Purchase,
        why: &str,
    ) -> Result<JobOutcome> {
        if purchase.unanswered_requests == 0 {
            return self.purchases.fail_payment(tx, purchase, why).await;
        }
        purchase.keep_hold(tx, in_doubt(purchase), why).await?;
        Ok(JobOutcome::Stuck(format!("An earlier request may have paid. {why}.")))
    }
}

fn in_doubt(purchase: &Purchase) -> Event {
    Event::InDoubt { purchase_id: purchase.id.to_string() }
}

async fn ask_processor(
    rail: &dyn Processor,
    purchase: &Purchase,
    order: Order<'_>,
    token: Option<&WalletToken>,
) -> Result<Capture, RailError> {
    match (&purchase.order_id, token.zip(rail.wallets())) {
        (Some(order_id), _) => match rail.look_up(order, order_id).await? {
            OrderStatus::Captured(capture) => Ok(capture),
            OrderStatus::Approved => rail.capture(order, order_id).await,
            OrderStatus::AwaitingBuyer => Err(RailError::NotApproved),
            // Only an order that was never captured is purged, so no earlier request paid.
            OrderStatus::Gone if purchase.capture_id.is_none() => {
                Err(RailError::Declined("the order expired before its capture".to_owned()))
            }
            OrderStatus::Gone => {
                Err(RailError::Rejected("the processor no longer has the order".to_owned()))
            }
        },
        (None, Some((wallet, wallets))) => wallets.charge(order, wallet).await,
        (None, None) => {
            Err(RailError::Rejected("there is neither a wallet nor an order".to_owned()))
        }
    }
}
