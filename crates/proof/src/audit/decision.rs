//! Checks a decision: its inputs against the earlier records, and its results by running the rules
//! again.

use procura_gate::Verdict;

use super::{Chain, Checked, Entry, Given, Promise, Purchase, calendar, closed, replay};
use crate::record::Decided;

/// Checks one decision. Returns the purchase that now holds budget, or `None` for a BLOCK.
pub(super) fn check(
    given: &mut Given,
    chain: &mut Chain,
    entry @ Entry { record, cart_hash, .. }: &Entry,
    decided: &Decided,
) -> Checked<Option<Purchase>> {
    let Decided { policy, cart, facts, verdict, .. } = decided;
    let terms = chain.terms()?;
    let reference = terms.reference.clone();
    closed::check(given, terms, record.clock_time(), decided)?;
    let status = chain.status;
    require!(facts.status == status, MandateStatus, "The mandate was {} then.", status.as_ref());
    require!(
        *cart_hash == Some(decided.cart_hash),
        RequestCart,
        "The cart does not match its hash."
    );
    require!(
        facts.now == record.at,
        TimeOrder,
        "The decision used another time than its record's."
    );
    given.use_once("purchase id", &decided.purchase_id)?;
    calendar::check(given, policy, facts)?;
    replay::check(entry, decided)?;

    let recounted = chain.spending.recount(decided);
    let usage = recounted.usage;
    let used = usage.spent_cents.saturating_add(usage.held_cents).saturating_add(cart.total_cents);
    require!(
        *verdict == Verdict::Block || used <= policy.budget.amount_cents,
        BoundsBudget,
        "This takes spending to {}, and the budget is {}.",
        policy.money(used),
        policy.money(policy.budget.amount_cents)
    );
    require!(
        facts.usage == usage,
        ReplayUsage,
        "The decision's figures are not those of the earlier records, which give {}.",
        serde_json::to_string(&usage).unwrap_or_default()
    );
    require!(
        facts.limits == recounted.limits,
        ReplayUsage,
        "The limits' figures are not those of the earlier records, which give {}.",
        serde_json::to_string(&recounted.limits).unwrap_or_default()
    );
    require!(
        *facts == recounted,
        ReplayUsage,
        "The earlier records do not bear out which sellers were new and which listings approved."
    );

    let tally = &mut given.tally;
    *match verdict {
        Verdict::Allow => &mut tally.allowed,
        Verdict::Ask => &mut tally.asked,
        Verdict::Block => &mut tally.blocked,
    } += 1;
    if *verdict == Verdict::Block {
        return Ok(None);
    }
    let promise = Promise::new(reference, decided);
    Ok(Some(Purchase::held(chain.number, chain.spending.hold(decided), promise)))
}
