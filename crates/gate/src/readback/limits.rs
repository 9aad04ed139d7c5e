//! The readback's sentences for the policy's `limits`.

use super::lists::kinds_in_words;
use crate::{
    Limit, Merchants, Per, Period, Policy, Then,
    wording::{count, join},
};

pub fn sentences(policy: &Policy, limit: &Limit) -> Vec<String> {
    let scope = limit.scope_in_words(&policy.merchants);
    let afresh = limit.period().filter(|it| *it != policy.budget.period);
    let afresh = afresh.map(|period| turnover(policy, period)).unwrap_or_default();
    let span = match limit.per {
        Per::Item => "for one item",
        Per::Purchase => "in one purchase",
        Per::Period(period) => period.each(),
    };
    let amount = limit.amount_cents.map(|cents| match (limit.then, policy.money(cents)) {
        (Then::Block, _) if cents == 0 => format!("It may spend nothing{scope}."),
        (Then::Ask, _) if cents == 0 => format!("It must ask you before spending anything{scope}."),
        (Then::Block, most) => format!("It may spend at most {most} {span}{scope}{afresh}."),
        (Then::Ask, most) => {
            format!("It must ask you before spending more than {most} {span}{scope}{afresh}.")
        }
    });
    let purchases = limit.max_purchases.map(|most| match (limit.then, count(most, "purchase")) {
        (Then::Block, most) => format!("It may make at most {most} {span}{scope}{afresh}."),
        (Then::Ask, most) => {
            format!("It must ask you before making more than {most} {span}{scope}{afresh}.")
        }
    });
    amount.into_iter().chain(purchases).collect()
}

/// `, starting afresh each Monday (UTC time)`, or nothing.
pub fn turnover(policy: &Policy, period: Period) -> String {
    let clause = |when| format!(", starting afresh {when} ({} time)", policy.time_zone);
    period.turnover().map(clause).unwrap_or_default()
}

impl Limit {
    /// What it covers, with a space before: ` on “treats” at each seller`. Empty for everything.
    pub fn scope_in_words(&self, merchants: &Merchants) -> String {
        let kinds = kinds_in_words(&self.categories, &self.goods, "and");
        let what = match self.charge {
            Some(charge) if kinds.is_empty() => format!(" on {}", charge.as_ref()),
            Some(charge) => format!(" on {} for {kinds}", charge.as_ref()),
            None if kinds.is_empty() => String::new(),
            None => format!(" on {kinds}"),
        };
        let sellers = join(self.merchants.iter().map(|entry| merchants.in_words(entry)), "and");
        match (self.merchants.len(), self.each_merchant) {
            (0, false) => what,
            (0, true) => format!("{what} at each seller"),
            (1, _) => format!("{what} at {sellers}"),
            (_, true) => format!("{what} at each of {sellers}"),
            (_, false) => format!("{what} at {sellers} together"),
        }
    }
}
