//! Issuing a receipt for a completed capture, and checking one that is presented.

use jiff::Timestamp;
use procura_gate::Verdict;
use procura_proof::{
    Digest,
    receipt::{
        Approver, CartRef, DecisionRef, MandateRef, Mode, OutcomeRef, Payment, Presented,
        RECEIPT_TYP, ReceiptClaims, Rejection, SellerRef, VerifiedReceipt, verify_receipt,
    },
    record::Event,
};
use procura_rails::Capture;

use crate::{
    Engine, Error, Purchase, Result, Revision,
    random::new_id,
    store::{Batch, Question, Store, Write},
};

/// Whether this purchase's seller has answered it, or all its money has gone back.
pub struct ReplayQuestion(String);

impl Question for ReplayQuestion {
    type Answer = bool;

    async fn answer_all(store: &Store, purchases: &[Self]) -> Result<Vec<bool>> {
        let batch = Batch::of(purchases, |purchase| cells! { id: purchase.0 });
        let query = "SELECT b.place FROM batch b JOIN sales s ON s.purchase_id = b.id
            WHERE s.answer IS NOT NULL OR s.returned_cents = s.total_cents";
        let found = batch.find::<(u64,)>(&mut *store.read().await?, query).await?;
        Ok(found.iter().map(Option::is_some).collect())
    }
}

impl Engine {
    /// Writes nothing, so a stranger who presents a receipt first takes nothing from its seller.
    pub async fn verify_receipt(
        &self,
        presented: &Presented,
    ) -> Result<Result<VerifiedReceipt, Rejection>> {
        let seen = self.keys.seen.borrow().clone();
        let mut result = verify_receipt(presented, &seen, self.now());
        if result == Err(Rejection::BadSignature) {
            let keys = self.jwks().await?;
            if keys != *seen {
                result = verify_receipt(presented, &keys, self.now());
                self.keys.seen.send_replace(keys.into());
            }
        }
        if let (Ok(receipt), Mode::Live) = (&result, presented.mode)
            && self
                .gatherers
                .replays
                .ask(ReplayQuestion(receipt.claims.decision.purchase_id.clone()))
                .await?
        {
            return Ok(Err(Rejection::Replayed));
        }
        Ok(result)
    }

    /// The capture, its record and its receipt commit together.
    pub(crate) async fn settle_with_receipt(
        &self,
        write: &mut Write,
        purchase: &mut Purchase,
        capture: &Capture,
    ) -> Result<()> {
        let receipt = self.issue_receipt(write, purchase, capture).await?;
        let audit = receipt.audit.ok_or_else(|| Error::internal("a receipt has no record"))?;
        self.open_sale(write, purchase, capture, audit.seq).await
    }

    pub(crate) async fn issue_receipt(
        &self,
        write: &mut Write,
        purchase: &mut Purchase,
        capture: &Capture,
    ) -> Result<ReceiptClaims> {
        let id = new_id();
        let payment = purchase.payment(capture, write.now);
        let captured = Event::Capture {
            purchase_id: purchase.id.clone(),
            receipt_id: id.clone(),
            payment: payment.clone(),
        };
        let audit = purchase.advance(write, captured).await?;
        let (decision, cart) = (&purchase.decision, purchase.cart());
        let mandate = Revision::load(write.db(), &purchase.mandate_id, decision.revision).await?;
        let outcomes = decision
            .outcomes
            .iter()
            .map(|o| OutcomeRef { rule: o.rule.as_ref().to_owned(), result: o.result });
        let claims = ReceiptClaims {
            v: 1,
            id,
            iss: self.origin(),
            iat: write.now.as_second(),
            mandate: MandateRef {
                id: purchase.mandate_id.clone(),
                policy_hash: mandate.claims.terms.policy_hash,
                jws_hash: Digest::of(&mandate.jws),
            },
            seller: SellerRef { slug: cart.seller.slug.clone() },
            cart: CartRef {
                hash: decision.cart_hash,
                total_cents: cart.total_cents,
                currency: cart.currency.to_string(),
                item_count: cart.units(),
            },
            decision: DecisionRef {
                purchase_id: purchase.id.clone(),
                verdict: decision.verdict,
                approver: if decision.verdict == Verdict::Allow {
                    Approver::Policy
                } else {
                    Approver::Human
                },
                ruleset_version: decision.ruleset_version.clone(),
                outcomes: outcomes.collect(),
            },
            payment,
            audit: Some(audit),
            consent: None,
        };
        let jws = self.sign(write, RECEIPT_TYP, &claims).await?;
        sql!("UPDATE purchases SET receipt_jws = $2 WHERE id = $1", purchase.id, jws)
            .run(write.db())
            .await?;
        Ok(claims)
    }
}

impl Purchase {
    pub(crate) fn payment(&self, capture: &Capture, now: Timestamp) -> Payment {
        Payment {
            processor: self.decision.facts.rail.as_ref().to_owned(),
            order_id: capture.order_id.clone(),
            capture_id: capture.capture_id.clone(),
            amount_cents: capture.amount.cents,
            captured_at: capture.at.unwrap_or(now),
            status: self.decision.facts.paid_call.map(|call| Payment::status_of(call).to_owned()),
        }
    }

    /// Its receipt and cart as a seller would be shown them, once it is paid.
    pub fn presented(&self, mode: Mode) -> Option<Presented> {
        Some(Presented {
            jws: self.receipt_jws.clone()?,
            cart: serde_json::to_value(self.cart()).ok()?,
            seller_slug: self.cart().seller.slug.clone(),
            mode,
        })
    }
}
