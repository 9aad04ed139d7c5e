//! Stores a round of decisions: their log records, purchases, holds and jobs.

use jiff::Timestamp;
use procura_gate::{Cart, Decision, Facts, Policy, RULESET_VERSION, Verdict};
use procura_proof::{
    Digest, canonical_json,
    record::{Decided, Event, PayWith, salted_hash},
};

use super::{
    APPROVAL_WAIT, Purchase, PurchaseState,
    decide::Admitted,
    period_spend::{NewHolds, PeriodSpend},
};
use crate::{
    Result,
    amount::Cents,
    db::{Batch, Tx},
    id::{MandateId, PurchaseId, new_id},
    job::{JobKind, NewJobs},
    log::NewEntry,
    mandate::{BlockedCounts, save_blocked_counts},
    token::salt,
};

/// The rows to write, for at most one decision of each mandate.
#[derive(Default)]
pub(super) struct DecisionRows {
    entries: Vec<NewEntry>,
    purchases: Batch,
    holds: NewHolds,
    refusals: Vec<(MandateId, BlockedCounts)>,
    jobs: NewJobs,
}

impl DecisionRows {
    pub fn add(
        &mut self,
        tx: &mut Tx,
        admitted @ Admitted { proposal, snapshot, mandate, .. }: &Admitted<'_>,
        facts: Facts,
        Decision { verdict, findings }: Decision,
    ) -> Result<Purchase> {
        let (id, now, policy) = (PurchaseId::from(new_id()), tx.now, admitted.policy());
        let decided_at = tx.log_time;
        let (order, cart, intent) = (&proposal.order, &proposal.quote.cart, &proposal.intent);
        let state = PurchaseState::from(verdict);
        let held_cents = if state.holds() { Cents(cart.total_cents) } else { Cents::ZERO };
        let deadline =
            (verdict == Verdict::Ask).then(|| approval_deadline(policy, now)).transpose()?;
        if state.holds() {
            self.holds.add(
                &PeriodSpend::of(mandate, facts.period, decided_at),
                decided_at,
                held_cents,
            );
            let kind = if deadline.is_some() { JobKind::ExpireApproval } else { JobKind::Charge };
            self.jobs.add(kind, Some(&mandate.account_id), &id, deadline.unwrap_or(now), now);
        } else {
            self.refusals.push((mandate.id.clone(), snapshot.refusals));
        }
        if deadline.is_some() && proposal.notify {
            self.jobs.add(JobKind::Notify, Some(&mandate.account_id), &id, now, now);
        }
        let (order_json, order_salt) = (canonical_json(order)?, salt().to_string());
        let decided = Decided {
            purchase_id: id.to_string(),
            revision: mandate.revision(),
            ruleset_version: RULESET_VERSION.to_owned(),
            policy: policy.clone(),
            cart_hash: Digest::of_json(cart)?,
            cart: cart.clone(),
            facts,
            verdict,
            findings,
            request_hash: salted_hash(&order_salt, &order_json),
            closed_mandate: proposal.closed_mandate.clone(),
        };
        let event = Event::Decision(Box::new(decided.clone()));
        let entry = tx.next_on_chain(snapshot.chain.clone(), held_cents, event)?;
        let audit = entry.audit;
        self.entries.push(entry);
        self.purchases.push(cells! {
            id: id,
            account_id: mandate.account_id,
            mandate_id: mandate.id,
            idempotency_key: proposal.key,
            seq: audit.seq,
            decided_at: decided_at,
            order_json: order_json,
            order_salt: order_salt,
            intent_detail: intent.detail,
            intent_model: intent.model,
            seller_slug: cart.seller.slug,
            search_text: search_text(&id, cart),
            verdict: verdict,
            state: state,
            held_cents: held_cents,
            counted: state.holds(),
            approval_deadline: deadline,
            pay_with: PayWith::SavedWallet,
            price_source: proposal.quote.source.terms,
            payment_ref: proposal.quote.source.payment_ref,
        });
        Ok(Purchase {
            id,
            account_id: mandate.account_id.clone(),
            mandate_id: mandate.id.clone(),
            buyer_has_address: snapshot.has_address,
            agent_name: mandate.agent_name.clone(),
            state,
            spent_cents: Cents::ZERO,
            order: order.clone(),
            source: proposal.quote.source.clone(),
            decision: decided,
            audit,
            intent_detail: intent.detail.clone(),
            intent_model: intent.model.clone(),
            approval_deadline: deadline,
            pay_with: PayWith::SavedWallet,
            committed_at: None,
            wallet: None,
            unanswered_requests: 0,
            order_id: None,
            capture_id: None,
            processor_note: None,
            release_reason: None,
            receipt_jws: None,
            payment_header: None,
            late_payment: None,
        })
    }

    pub async fn save(self, tx: &mut Tx) -> Result<()> {
        tx.append(&self.entries).await?;
        self.purchases.insert(tx.conn(), "purchases").await?;
        self.holds.save(tx.conn()).await?;
        save_blocked_counts(tx.conn(), &self.refusals).await?;
        self.jobs.save(tx).await
    }
}

fn approval_deadline(policy: &Policy, now: Timestamp) -> Result<Timestamp> {
    let deadline = now.checked_add(APPROVAL_WAIT)?;
    Ok(policy.expires_at.map_or(deadline, |expiry| deadline.min(expiry.timestamp())))
}

/// Lowercased here, because the two databases fold case differently.
fn search_text(id: &PurchaseId, cart: &Cart) -> String {
    let items = cart
        .items
        .iter()
        .map(|item| format!("{} {} {}", item.title, item.sku, item.category.label()));
    format!(
        "{id} {} {} {}",
        cart.seller.name,
        cart.seller.slug,
        items.collect::<Vec<_>>().join(" ")
    )
    .to_lowercase()
}
