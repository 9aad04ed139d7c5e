//! Checks a receipt against the decision and the capture that it describes.

use jiff::Timestamp;
use procura_gate::{PaidCall, Rail, Verdict};

use super::{Check, Checked};
use crate::{
    Digest,
    consent::tool_calls_hash,
    receipt::{
        Approver, AuditRef, CartRef, DecisionRef, MandateRef, OutcomeRef, Payment, ReceiptClaims,
        SellerRef, open_receipt,
    },
    record::Decided,
    trust::Trust,
};

/// The claims of a purchase's receipt that are already known at its decision.
#[derive(Clone)]
pub struct Promise {
    mandate: MandateRef,
    seller: SellerRef,
    pub cart: CartRef,
    pub decision: DecisionRef,
    pub rail: Rail,
    /// For a paid tool call: how it is paid, and the hash of its calls.
    pub paid_call: Option<(PaidCall, Digest)>,
}

impl Promise {
    pub fn new(mandate: MandateRef, decided: &Decided) -> Self {
        let (cart, verdict) = (&decided.cart, decided.verdict);
        let outcomes = decided.results();
        Self {
            mandate,
            seller: SellerRef { slug: cart.seller.slug.clone() },
            cart: CartRef {
                hash: decided.cart_hash,
                total_cents: cart.total_cents,
                currency: cart.currency.to_string(),
                item_count: cart.units(),
            },
            decision: DecisionRef {
                purchase_id: decided.purchase_id.clone(),
                verdict,
                approver: if verdict == Verdict::Allow {
                    Approver::Policy
                } else {
                    Approver::Human
                },
                ruleset_version: decided.ruleset_version.clone(),
                outcomes: outcomes
                    .map(|(it, result)| OutcomeRef { rule: it.rule.as_ref().to_owned(), result })
                    .collect(),
            },
            rail: decided.facts.rail,
            paid_call: decided
                .facts
                .paid_call
                .and_then(|call| Some((call, tool_calls_hash(cart).ok()?))),
        }
    }

    /// The receipt for a capture that was logged at this place and time.
    pub fn claims(
        &self,
        iss: String,
        id: &str,
        payment: &Payment,
        (audit, at): (AuditRef, Timestamp),
    ) -> ReceiptClaims {
        let Self { mandate, seller, cart, decision, .. } = self.clone();
        let (id, iat, payment) = (id.to_owned(), at.as_second(), payment.clone());
        ReceiptClaims {
            v: 1,
            id,
            iss,
            iat,
            mandate,
            seller,
            cart,
            decision,
            payment,
            audit: Some(audit),
            consent: None,
        }
    }

    pub(super) fn check(
        &self,
        trust: &Trust,
        token: Option<&str>,
        id: &str,
        payment: &Payment,
        logged: (AuditRef, Timestamp),
    ) -> Checked<ReceiptClaims> {
        let token =
            token.ok_or_else(|| Check::ReceiptSignature.fails("The receipt is missing."))?;
        let receipt = open_receipt(token, &trust.jwks)
            .map_err(|reason| Check::ReceiptSignature.fails(reason.to_string()))?;
        let expected = self.claims(trust.site(&receipt.claims.iss).origin, id, payment, logged);
        require!(receipt.claims == expected, ReceiptAgreement, "The receipt differs from the log.");
        Ok(expected)
    }
}
