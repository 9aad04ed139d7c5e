//! Rules about how much and how often. A sum that would overflow saturates, and so fails its limit.

use super::{Found, Inputs};
use crate::{Reason, RuleResult::*};

pub fn per_purchase_max(Inputs { policy, cart, .. }: Inputs) -> Found {
    if cart.total_cents > policy.per_purchase_max_cents {
        (Block, Reason::OverMaximum {})
    } else if policy.per_purchase_min_cents.is_some_and(|min| cart.total_cents < min) {
        (Block, Reason::UnderMinimum {})
    } else {
        (Pass, Reason::WithinSize {})
    }
}

pub fn budget_remaining(Inputs { policy, cart, facts }: Inputs) -> Found {
    let used = facts.usage.spent_cents.saturating_add(facts.usage.held_cents);
    let left_cents = policy.budget.amount_cents.saturating_sub(used).max(0);
    match cart.total_cents <= left_cents {
        true => (Pass, Reason::WithinBudget { left_cents }),
        false => (Block, Reason::OverBudget { left_cents }),
    }
}

pub fn velocity(Inputs { policy, cart, facts }: Inputs) -> Found {
    let past = |most: Option<u32>, nth: u64| most.is_some_and(|most| nth > most.into());
    let nth = u64::from(facts.usage.lifetime_purchases) + 1;
    if past(policy.max_purchases, nth) {
        return (Block, Reason::TooManyInAll { nth });
    }
    if let Some(velocity) = policy.velocity {
        let nth = u64::from(facts.usage.window_purchases) + 1;
        if past(velocity.max_purchases, nth) {
            return (Block, Reason::TooManyInWindow { nth });
        }
        let sum_cents = facts.usage.window_cents.saturating_add(cart.total_cents);
        if velocity.max_amount_cents.is_some_and(|most| sum_cents > most) {
            return (Block, Reason::TooMuchInWindow { sum_cents });
        }
    }
    (Pass, Reason::WithinPace {})
}

pub fn ask_threshold(Inputs { policy, cart, facts }: Inputs) -> Found {
    let sum_cents = cart.total_cents.saturating_add(facts.usage.unapproved_cents);
    match policy.ask_threshold_cents() {
        None => (Pass, Reason::NoThreshold {}),
        Some(0) => (Ask, Reason::AlwaysAsks {}),
        Some(threshold) if sum_cents <= threshold => (Pass, Reason::WithinThreshold { sum_cents }),
        Some(_) => (Ask, Reason::OverThreshold { sum_cents }),
    }
}
