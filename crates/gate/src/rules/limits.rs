//! The policy's `limits`, which belong to rules 6, 7 and 8.

use super::{Found, Inputs};
use crate::{Countable, Limit, LimitUsage, Per, Reason};

/// One limit that covers the cart.
pub struct Applied<'a> {
    inputs: Inputs<'a>,
    purchase: &'a Countable<'a>,
    limit: &'a Limit,
    place: usize,
    share_cents: i64,
}

/// Why the cart is past a limit, if it is.
pub type Check = fn(&Applied) -> Option<Reason>;

pub fn exceeded<'a>(
    inputs: Inputs<'a>,
    purchase: &'a Countable<'a>,
    check: Check,
) -> impl Iterator<Item = Found> {
    inputs.policy.limits.iter().enumerate().filter_map(move |(place, limit)| {
        let share_cents = limit.share(&inputs.policy.merchants, purchase, 0)?;
        let reason = check(&Applied { inputs, purchase, limit, place, share_cents })?;
        Some((limit.then.into(), reason))
    })
}

pub fn size(&Applied { inputs, purchase, limit, place, share_cents }: &Applied) -> Option<Reason> {
    let most = limit.amount_cents?;
    match limit.per {
        Per::Item => {
            let mut lines = inputs.cart.items.iter().zip(&purchase.lines);
            let line = lines
                .position(|(item, (it, _))| item.unit_price_cents > most && limit.covers(*it))?;
            Some(Reason::ItemOverLimit { limit: place, line })
        }
        Per::Purchase if share_cents > most => {
            Some(Reason::PurchaseOverLimit { limit: place, share_cents })
        }
        _ => None,
    }
}

pub fn amount(applied @ &Applied { limit, place, share_cents, .. }: &Applied) -> Option<Reason> {
    let left_cents = limit.amount_cents?.saturating_sub(applied.usage()?.used_cents).max(0);
    (share_cents > left_cents).then_some(Reason::OverLimit {
        limit: place,
        share_cents,
        left_cents,
    })
}

pub fn count(applied @ &Applied { limit, place, .. }: &Applied) -> Option<Reason> {
    let nth = u64::from(applied.usage()?.purchases) + 1;
    (nth > limit.max_purchases?.into()).then_some(Reason::TooManyForLimit { limit: place, nth })
}

impl Applied<'_> {
    /// `None` for a limit with no period. One whose usage was not given counts as used up.
    fn usage(&self) -> Option<LimitUsage> {
        let unknown = LimitUsage { period: None, used_cents: i64::MAX, purchases: u32::MAX };
        self.limit
            .accumulates()
            .then(|| self.inputs.facts.limits.get(self.place).copied().unwrap_or(unknown))
    }
}
