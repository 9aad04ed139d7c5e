//! Deciding a cart against each mandate above its own. They share a root, so no other cart of the
//! round touches them.

use procura_gate::{Cart, Decision, Facts, Intent, Verdict, decide};

use super::{familiar::mark_familiar, limit_counters::LimitCounters, usages};
use crate::{
    Result,
    db::Tx,
    log::ChainEnd,
    mandate::{Mandate, local_time, period_at},
};

/// What one mandate above found.
pub(super) struct ParentDecision {
    pub mandate: Mandate,
    pub chain: ChainEnd,
    pub counters: LimitCounters,
    pub facts: Facts,
    pub decision: Decision,
}

/// The nearest first. `own` are the facts of the cart's own mandate.
pub(super) async fn decide_above(
    tx: &mut Tx,
    mandate: &Mandate,
    cart: &Cart,
    own: &Facts,
) -> Result<Vec<ParentDecision>> {
    let ancestors = mandate.ancestors(tx.conn()).await?;
    let usages =
        usages(tx, &Vec::from_iter(ancestors.iter().map(|it| (it, it.policy(), cart)))).await?;
    let mut decisions = Vec::new();
    for (mandate, usage) in ancestors.into_iter().zip(usages) {
        let (policy, now) = (mandate.policy(), own.now);
        let counters = LimitCounters::current(tx.conn(), &mandate, now).await?;
        let mut facts = Facts {
            status: mandate.status,
            period: period_at(policy, now)?,
            usage,
            // The request was the buyer's, so only their own mandate acts on it.
            intent: Intent::Skipped,
            local_time: local_time(policy, now)?,
            limits: counters.usage(policy, &cart.seller.slug),
            ..own.clone()
        };
        mark_familiar(tx.conn(), &mandate.id, policy, cart, &mut facts).await?;
        let (decision, chain) = (decide(policy, cart, &facts), tx.chain_end(&mandate.id).await?);
        decisions.push(ParentDecision { mandate, chain, counters, facts, decision });
    }
    Ok(decisions)
}

pub(super) fn worst_verdict(own: Verdict, above: &[ParentDecision]) -> Verdict {
    above.iter().map(|it| it.decision.verdict).fold(own, Verdict::max)
}
