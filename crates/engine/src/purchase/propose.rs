//! A cart meets the gate. One transaction commits the decision, the hold, the log record and the job.

use jiff::Timestamp;
use procura_gate::{Cart, Facts, Policy, RULESET_VERSION, Verdict, decide};
use procura_proof::{
    Digest, canonical_json,
    record::{Decided, Event, PayWith, salted_hash},
};

use super::{Order, Purchase, PurchaseState, order, standing::Standing};
use crate::{
    APPROVAL_WAIT, Account, Agent, Claim, Engine, Error, JobKind, Mandate, ModelUse, Result,
    catalog::{self, Priced, stock},
    intent::{self, IntentCheck},
    mandate::{Tally, period_at, usage},
    random::{new_id, salt},
    store::{Write, require_storable},
};

impl Engine {
    /// The same key and order always give the same purchase, whatever has happened since.
    pub async fn propose(
        &self,
        agent: &Agent,
        idempotency_key: &str,
        order: Order,
    ) -> Result<Purchase> {
        self.gate(&agent.mandate, idempotency_key, order, false).await
    }

    /// A cart that the person built in Procura, so its `request` is their own.
    pub async fn propose_own(
        &self,
        account: &Account,
        mandate_id: &str,
        idempotency_key: &str,
        order: Order,
    ) -> Result<Purchase> {
        self.gate(&self.mandate(account, mandate_id).await?, idempotency_key, order, true).await
    }

    async fn gate(
        &self,
        mandate: &Mandate,
        key: &str,
        mut order: Order,
        request_is_own: bool,
    ) -> Result<Purchase> {
        // Not part of the order, since a retry may carry a fresh one.
        let closed = order.closed_mandate.take();
        order::name("Idempotency-Key", key)?;
        require_storable("Idempotency-Key", key)?;
        order.validate()?;
        let typed = order.request.as_deref().filter(|_| request_is_own);
        let (mut priced, mut intent) = match &order.claim {
            Some(claim) => (claim.price(mandate.policy(), &order), Claim::intent()),
            None => {
                let priced =
                    catalog::price(&mut *self.store.read().await?, mandate, &order).await?;
                let intent = intent::check(mandate.policy(), &priced.cart, typed);
                (priced, intent)
            }
        };
        // At most twice: a model is asked with the lock released, and then everything is read again.
        loop {
            let mut write = self.store.write_in_group().await?;
            // Read again under the lock: it may have been paused or changed a moment ago.
            let standing = Standing::read(write.db(), mandate, key, priced.rail()).await?;
            if let Some(id) = &standing.earlier_id {
                let earlier = Purchase::load(write.db(), id).await?;
                // It may be of this same group, and not durable yet.
                write.commit().await?;
                return if earlier.order == order { Ok(earlier) } else { Err(Error::KeyReused) };
            }
            let mandate = standing.of(write.db(), mandate).await?;
            let mandate = mandate.closed_by(&mut write, closed.as_deref(), &order).await?;
            stock::recount(&mut write, &mut priced).await?;
            let (cart, facts) =
                gather_facts(&mut write, &mandate, &standing, priced.clone(), &intent).await?;
            let model_is_due = intent.model.is_none()
                && !facts.listings.is_empty()
                && self.model_for(ModelUse::Intent).is_some();
            // A model can only tighten, so a cart that is blocked anyway costs no call.
            if model_is_due && decide(mandate.policy(), &cart, &facts).verdict != Verdict::Block {
                drop(write);
                intent = self.second_opinion(&mandate, &cart, typed, intent).await;
                continue;
            }
            let asked = Asked { key, order: &order, closed };
            let tracked = facts.listings.iter().any(|listing| listing.stock.is_some());
            let purchase = record(&mut write, &mandate, asked, cart, facts, &intent).await?;
            if purchase.state.holds() && tracked {
                stock::take(&mut write, &purchase.id, purchase.cart()).await?;
            }
            if purchase.state == PurchaseState::AwaitingApproval && self.notifier.is_some() {
                let now = write.now;
                write.queue(JobKind::Notify, &mandate.account_id, &purchase.id, now).await?;
            }
            // A crash before this commit leaves nothing. After it, the job carries the purchase on.
            write.commit().await?;
            return Ok(purchase);
        }
    }
}

/// What the caller sent.
struct Asked<'a> {
    key: &'a str,
    order: &'a Order,
    closed: Option<String>,
}

async fn gather_facts(
    write: &mut Write,
    mandate: &Mandate,
    standing: &Standing,
    priced: Priced,
    intent: &IntentCheck,
) -> Result<(Cart, Facts)> {
    let (now, rail) = (write.now, priced.rail());
    let Priced { cart, seller_known, unknown_lines, listings, paid_call } = priced;

    let period = period_at(mandate.policy(), now)?;
    let facts = Facts {
        now,
        status: mandate.status,
        rail,
        wallet_linked: standing.wallet_linked,
        seller_known,
        unknown_lines,
        listings,
        period,
        usage: usage(write.db(), mandate, &cart.seller.slug, period, now).await?,
        intent: intent.result,
        paid_call,
    };
    Ok((cart, facts))
}

async fn record(
    write: &mut Write,
    mandate: &Mandate,
    Asked { key, order, closed }: Asked<'_>,
    cart: Cart,
    facts: Facts,
    intent: &IntentCheck,
) -> Result<Purchase> {
    let (id, now, policy) = (new_id(), write.now, mandate.policy());
    let (decision, tally) = (decide(policy, &cart, &facts), Tally::of(mandate, facts.period, now));
    let verdict = decision.verdict;
    let state = PurchaseState::from(verdict);
    let held_cents = if state.holds() { cart.total_cents } else { 0 };
    let deadline = (verdict == Verdict::Ask).then(|| approval_deadline(policy, now)).transpose()?;
    let (order_json, order_salt) = (canonical_json(order)?, salt().to_string());
    let claim_json = order.claim.as_ref().map(canonical_json).transpose()?;
    let payment_ref = order.claim.as_ref().and_then(Claim::payment_ref);
    let (seller_slug, search_text) = (cart.seller.slug.clone(), search_text(&id, &cart));
    let decided = Decided {
        purchase_id: id.clone(),
        revision: mandate.current.claims.terms.revision,
        ruleset_version: RULESET_VERSION.to_owned(),
        policy: policy.clone(),
        cart_hash: Digest::of_json(&cart)?,
        cart,
        facts,
        verdict,
        outcomes: decision.outcomes,
        request_hash: salted_hash(&order_salt, &order_json),
        closed_mandate: closed,
    };
    let audit =
        write.log_for(&mandate.id, held_cents, Event::Decision(Box::new(decided.clone()))).await?;
    sql!(
        "INSERT INTO purchases (id, account_id, mandate_id, idempotency_key, seq, decided_at, order_json, order_salt,
           intent_detail, seller_slug, search_text, verdict, state, held_cents, counted, approval_deadline, pay_with, intent_model,
           claim_json, payment_ref)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)",
        id, mandate.account_id, mandate.id, key, audit.seq, now, order_json, order_salt,
        intent.detail, seller_slug, search_text, verdict, state, held_cents, state.holds(), deadline, PayWith::SavedWallet, intent.model,
        claim_json, payment_ref,
    )
    .run(write.db())
    .await?;
    if state.holds() {
        sql!("UPDATE mandates SET purchase_count = purchase_count + 1 WHERE id = $1", mandate.id)
            .run(write.db())
            .await?;
        tally.hold(write.db(), now, held_cents).await?;
        let (kind, due) =
            deadline.map_or((JobKind::Charge, now), |deadline| (JobKind::ExpireApproval, deadline));
        write.queue(kind, &mandate.account_id, &id, due).await?;
    }
    Ok(Purchase {
        id,
        account_id: mandate.account_id.clone(),
        mandate_id: mandate.id.clone(),
        agent_name: mandate.agent_name.clone(),
        state,
        spent_cents: 0,
        order: order.clone(),
        decision: decided,
        audit,
        intent_detail: intent.detail.clone(),
        intent_model: intent.model.clone(),
        approval_deadline: deadline,
        pay_with: PayWith::SavedWallet,
        committed_at: None,
        wallet_token: None,
        unanswered_requests: 0,
        order_id: None,
        capture_id: None,
        processor_note: None,
        release_reason: None,
        receipt_jws: None,
        payment_header: None,
    })
}

fn approval_deadline(policy: &Policy, now: Timestamp) -> Result<Timestamp> {
    let deadline = now.checked_add(APPROVAL_WAIT)?;
    Ok(policy.expires_at.map_or(deadline, |expiry| deadline.min(expiry.timestamp())))
}

/// Lowercased here, because the two databases fold case differently.
fn search_text(id: &str, cart: &Cart) -> String {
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
