//! The warning that four fifths of a budget or a limit are used. Held carts count, as in the rules.

use jiff::Timestamp;
use procura_gate::{Countable, Limit, LimitUsage, Per, Period, Policy};
use procura_proof::Digest;

use super::{Listeners, Once, Plan};
use crate::{
    Result,
    db::Conn,
    mandate::{Mandate, Revision},
    outbox::{Notice, Topic},
    purchase::Purchase,
};

const WARN_AT_PERCENT: i128 = 80;

/// Warns of each mandate in the purchase's line. Its figures go to its own signer and holder alone.
pub async fn warn(
    conn: &mut Conn,
    listeners: &Listeners,
    purchase: &Purchase,
    plan: &mut Plan,
) -> Result<()> {
    for mandate in Mandate::lineage(conn, &purchase.mandate_id).await? {
        let people = listeners.of_mandate(&mandate);
        if !people.is_empty() {
            for (notice, once) in nearly_used(conn, purchase, &mandate).await? {
                plan.tell_once(people.clone(), notice, once);
            }
        }
    }
    Ok(())
}

/// One warning for each limit that this purchase leaves at 80% or more. Each is given once in a
/// period, and again if the limit is changed.
async fn nearly_used(
    conn: &mut Conn,
    purchase: &Purchase,
    mandate: &Mandate,
) -> Result<Vec<(Notice, Once)>> {
    let decided = &purchase.decision_of(conn, &mandate.id).await?;
    // An agent's own token may narrow the policy, but the person cares for what they signed.
    let signed = match decided.closed_mandate {
        Some(_) => &Revision::load(conn, &mandate.id, decided.revision).await?.claims.terms.policy,
        None => &decided.policy,
    };
    let (facts, countable) = (&decided.facts, Countable::of(&decided.cart, &decided.facts));
    let budget = Limit {
        amount_cents: Some(signed.budget.amount_cents),
        ..Limit::per(Per::Period(signed.budget.period))
    };
    let used_cents = facts.usage.spent_cents.saturating_add(facts.usage.held_cents);
    let lifetime =
        Limit { max_purchases: signed.max_purchases, ..Limit::per(Per::Period(Period::Once)) };
    let built_in = [
        (&budget, LimitUsage { period: facts.period, used_cents, purchases: 0 }),
        (
            &lifetime,
            LimitUsage { purchases: facts.usage.lifetime_purchases, ..LimitUsage::default() },
        ),
    ];
    let listed = decided.policy.limits.iter().zip(facts.limits.iter().copied());
    let mut warnings = Vec::new();
    for (limit, before) in
        built_in.into_iter().chain(listed.filter(|it| signed.limits.contains(it.0)))
    {
        let Some(share_cents) = limit.share(&signed.merchants, &countable, 0) else { continue };
        let Some(used) = in_words(signed, limit, before, share_cents) else { continue };
        let (seller, scope) = match limit.each_merchant {
            true => {
                let anywhere =
                    Limit { each_merchant: false, merchants: Vec::new(), ..limit.clone() };
                let goods = anywhere.scope_in_words(&signed.merchants);
                (countable.seller_slug, format!("{goods} at {}", purchase.seller_name()))
            }
            false => ("", limit.scope_in_words(&signed.merchants)),
        };
        let period = limit.period().unwrap_or(Period::Once);
        let notice = Notice::new(
            Topic::Limit,
            &format!("{} has used {used}{scope} {}", mandate.agent_name, period.current()),
            "That counts carts that are held or being paid.",
            &mandate.page(),
        );
        let which = Digest::of(serde_json::to_string(&(limit, seller, before.period))?);
        let until = before.period.map_or(Timestamp::MAX, |period| period.end);
        warnings.push((notice, Once { name: format!("limit {} {which}", mandate.id), until }));
    }
    Ok(warnings)
}

/// Such as `$49.00 of $60.00`. `None` under 80%, and for a limit that does not add up over time.
fn in_words(
    policy: &Policy,
    limit: &Limit,
    before: LimitUsage,
    share_cents: i64,
) -> Option<String> {
    let nearly = |used: i64, most: i64| {
        limit.accumulates()
            && most > 0
            && i128::from(used) * 100 >= i128::from(most) * WARN_AT_PERCENT
    };
    let (cents, count) =
        (before.used_cents.saturating_add(share_cents), i64::from(before.purchases) + 1);
    match (limit.amount_cents, limit.max_purchases) {
        (Some(most), _) if nearly(cents, most) => {
            Some(format!("{} of {}", policy.money(cents), policy.money(most)))
        }
        (_, Some(1)) if nearly(count, 1) => Some("its one purchase".to_owned()),
        (_, Some(most)) if nearly(count, most.into()) => {
            Some(format!("{count} of {most} purchases"))
        }
        _ => None,
    }
}
