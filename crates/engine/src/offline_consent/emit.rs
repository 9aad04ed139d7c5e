//! Emitting a consent receipt: decides a payment made elsewhere under an intent, and records it.

use procura_gate::{Inputs, Policy, RuleResult, decide};
use procura_proof::{Digest, consent::SettlementRef, record::Decided};

use super::{CallCart, OfflineConsent, OfflineConsentRefusal};
use crate::{
    Error, Result,
    mandate::{Agent, Mandate},
    purchase::{Order, Purchase, PurchaseRefusal, PurchaseState, select_purchases, usages},
    x402::{QuotedBy, QuotedCharge, tool_lines},
};

const MAX_REFERENCE_BYTES: usize = 200;

impl OfflineConsent {
    /// Records the payment. The purchase is either paid, with a consent receipt, or refused and
    /// logged.
    pub async fn emit(
        &self,
        intent: &Policy,
        cart: &CallCart,
        settlement: &SettlementRef,
    ) -> Result<Purchase> {
        let (engine, (charge, order)) = (&self.engine, order(intent, cart, settlement)?);
        let mandates = engine.mandates.adopt_intent(&self.account, intent).await?;
        let payment = &settlement.payment_ref;
        let purchase = match self.earlier(payment).await? {
            (Some(purchase), _) => purchase,
            // Each attempt gets its own idempotency key, so that a refused payment can be tried
            // again.
            (None, tries) => {
                let key = format!("{} {tries}", Digest::of(payment));
                let agent = Agent::of_owner(mandates.deciding.clone());
                match engine.purchases.propose_from(&charge, &agent, &key, order.clone()).await {
                    Ok(purchase) => purchase,
                    // Another command may have recorded the payment since it was looked up.
                    Err(error) => self.earlier(payment).await?.0.ok_or(error)?,
                }
            }
        };
        let (own, others): (Vec<_>, Vec<_>) =
            mandates.all.iter().partition(|it| it.id == purchase.mandate_id);
        if own.is_empty() || purchase.order != order || purchase.quoted_charge() != Some(charge) {
            return Err(OfflineConsentRefusal::PaymentRefTaken.because(
                "This paymentRef is already on record with another intent, cart or settlement.",
            ));
        }
        if let Some(why) = self.objection_with(&others, &purchase).await? {
            engine.purchases.decline(&self.account, &purchase.id).await?;
            engine.log.checkpoint().await?;
            return Err(OfflineConsentRefusal::OverBudgetAcrossSpellings.because(format!(
                "Refused, counting what was spent under other spellings of this intent. {why}."
            )));
        }
        let purchase = engine.x402.charge_at_once(self.approved(purchase).await?).await?;
        // Sign a checkpoint now: until one covers the last record, tampering with it would not
        // show.
        engine.log.checkpoint().await?;
        Ok(purchase)
    }

    /// The purchase that counts this payment, if any, and how many purchases have named it.
    async fn earlier(&self, payment_ref: &str) -> Result<(Option<Purchase>, u64)> {
        let mut conn = self.engine.db.read().await?;
        let (tries,) = sql!("SELECT COUNT(*) FROM purchases WHERE payment_ref = $1", payment_ref)
            .one(&mut conn)
            .await?;
        let counted = select_purchases!("WHERE p.payment_ref = $1 AND p.counted = 1");
        Ok((sql!(counted, payment_ref).optional(&mut conn).await?, tries))
    }

    /// Why the rules would block a held purchase if the intent's other mandates' usage counted too.
    /// Those take no new purchases, so there is no race.
    async fn objection_with(
        &self,
        others: &[&Mandate],
        purchase: &Purchase,
    ) -> Result<Option<String>> {
        if others.is_empty() || purchase.state != PurchaseState::AwaitingApproval {
            return Ok(None);
        }
        let Decided { policy, cart, facts, .. } = &purchase.decision;
        let (mut facts, carts) =
            (facts.clone(), Vec::from_iter(others.iter().map(|it| (*it, it.policy(), cart))));
        let sum = &mut facts.usage;
        for used in usages(&mut self.engine.db.begin().await?, &carts).await? {
            sum.spent_cents = sum.spent_cents.saturating_add(used.spent_cents);
            sum.held_cents = sum.held_cents.saturating_add(used.held_cents);
            sum.lifetime_purchases = sum.lifetime_purchases.saturating_add(used.lifetime_purchases);
            sum.window_purchases = sum.window_purchases.saturating_add(used.window_purchases);
            sum.window_cents = sum.window_cents.saturating_add(used.window_cents);
        }
        let mut findings = decide(policy, cart, &facts).findings.into_iter();
        let blocking = findings.find(|it| it.result == RuleResult::Block);
        Ok(blocking.map(|it| it.in_words(Inputs { policy, cart, facts: &facts }).detail))
    }

    /// Approves a held purchase. Running the command counts as the approval.
    async fn approved(&self, purchase: Purchase) -> Result<Purchase> {
        let Self { engine, account } = self;
        if purchase.state != PurchaseState::AwaitingApproval {
            return Ok(purchase);
        }
        match engine.purchases.approve(account, &purchase.id, None).await {
            // Another command answered it meanwhile, or it expired after an earlier command
            // crashed.
            Err(error)
                if error == PurchaseRefusal::NoLongerWaiting
                    || error == PurchaseRefusal::ApprovalExpired =>
            {
                drop(engine.purchases.expire_approval(&purchase.id).await?)
            }
            other => other?,
        }
        engine.purchases.get(account, &purchase.id).await
    }
}

fn order(
    intent: &Policy,
    cart: &CallCart,
    settlement: &SettlementRef,
) -> Result<(QuotedCharge, Order)> {
    cart.check()?;
    for (field, text) in [
        ("challengeDigest", &settlement.challenge_digest),
        ("paymentRef", &settlement.payment_ref),
        ("retriedRequestDigest", &settlement.retried_request_digest),
    ] {
        let plain = text.bytes().all(|byte| byte.is_ascii_graphic());
        if !plain || !(1..=MAX_REFERENCE_BYTES).contains(&text.len()) {
            let problem =
                format!("must be 1 to {MAX_REFERENCE_BYTES} ASCII characters, with no space");
            return Err(Error::invalid(field, problem));
        }
    }
    let source = QuotedBy::Elsewhere(settlement.clone());
    let charge =
        QuotedCharge { amount_cents: cart.amount_cents, currency: intent.currency, source };
    let items = tool_lines("toolCalls", &cart.tool_calls)?;
    Ok((charge, Order { items, ..Order::new(cart.payee(), &[]) }))
}
