//! Checks a decision: its inputs against the earlier records, and its results by running the rules
//! again.

use procura_gate::{Intent, Verdict};

use super::{
    Chain, Chains, Checked, Entry, Given, Promise, Purchase, calendar, closed,
    delegation::{ParentRecord, check_above},
    purchase::Level,
    replay,
};
use crate::record::Decided;

/// Checks a cart's own decision, which follows those of the mandates `above`. Returns the purchase
/// that now holds budget on them all, or `None` for a BLOCK.
pub(super) fn check(
    given: &mut Given,
    (chains, number): (&mut Chains, usize),
    (entry, decided): (&Entry, &Decided),
    above: &[ParentRecord],
) -> Checked<Option<Purchase>> {
    check_above(chains, number, decided, above)?;
    let chain = chains.get_mut(number)?;
    require!(chain.terms()?.policy.holder.is_none(), BoundsParent, "A budget buys nothing itself.");
    let reference = chain.terms()?.reference.clone();
    closed::check(given, chain.terms()?, entry.record.clock_time(), decided)?;
    given.use_once("purchase id", &decided.purchase_id)?;
    check_inputs_and_results(given, chain, entry, decided)?;

    let tally = &mut given.tally;
    *match decided.verdict {
        Verdict::Allow => &mut tally.allowed,
        Verdict::Ask => &mut tally.asked,
        Verdict::Block => &mut tally.blocked,
    } += 1;
    if decided.verdict == Verdict::Block {
        return Ok(None);
    }
    let own = Level::held(chain, decided);
    let above = above.iter().map(|it| Ok(Level::held(chains.get_mut(it.chain)?, &it.decided)));
    Ok(Some(Purchase::held(own, above.collect::<Checked<_>>()?, Promise::new(reference, decided))))
}

/// Checks what a mandate found of a descendant's cart.
pub(super) fn check_parent(
    given: &mut Given,
    chain: &mut Chain,
    entry: &Entry,
    decided: &Decided,
) -> Checked {
    let terms = chain.terms()?;
    let in_force = (decided.revision, &decided.policy) == (terms.revision, &terms.policy);
    require!(in_force, MandatePolicy, "This is not the policy of revision {}.", terms.revision);
    let bare = decided.above.is_empty()
        && decided.closed_mandate.is_none()
        && decided.facts.intent == Intent::Skipped;
    require!(bare, BoundsParent, "A parent's decision holds only its own results.");
    check_inputs_and_results(given, chain, entry, decided)
}

fn check_inputs_and_results(
    given: &mut Given,
    chain: &mut Chain,
    entry @ Entry { record, cart_hash, .. }: &Entry,
    decided @ Decided { policy, cart, facts, verdict, .. }: &Decided,
) -> Checked {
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
    Ok(())
}
