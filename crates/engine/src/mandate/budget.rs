//! What a mandate has used. A purchase belongs for life to the moment of its decision.

use jiff::{SignedDuration, Timestamp};
use procura_gate::{PeriodBounds, Usage};

use super::{Mandate, Tally, period_at};
use crate::{Engine, Result, store::Db};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BudgetStatus {
    pub period: Option<PeriodBounds>,
    pub spent_cents: i64,
    pub held_cents: i64,
    pub remaining_cents: i64,
}

/// How the budget has fallen over a span of time.
#[derive(Clone, Debug)]
pub struct BurnDown {
    pub span: PeriodBounds,
    /// Oldest first: a time, what was paid then, and what is still held from then.
    pub steps: Vec<(Timestamp, i64, i64)>,
}

impl Engine {
    pub async fn budget(&self, mandate: &Mandate) -> Result<BudgetStatus> {
        let now = self.now();
        let period = period_at(mandate.policy(), now)?;
        let (spent_cents, held_cents) =
            Tally::of(mandate, period, now).sums(&mut *self.store.read().await?).await?;
        let remaining_cents =
            (mandate.policy().budget.amount_cents - spent_cents - held_cents).max(0);
        Ok(BudgetStatus { period, spent_cents, held_cents, remaining_cents })
    }

    pub async fn burn_down(&self, mandate: &Mandate) -> Result<BurnDown> {
        let now = self.now();
        let period = period_at(mandate.policy(), now)?;
        let span = match period {
            Some(period) => period,
            None => PeriodBounds {
                start: mandate.created_at,
                end: now.checked_add(SignedDuration::from_hours(24))?,
            },
        };
        let steps = Tally::of(mandate, period, now).steps(&mut *self.store.read().await?).await?;
        Ok(BurnDown { span, steps })
    }
}

/// The figures for rules 7 to 9, inside a write. A window leaves out the instant at which it starts.
pub async fn usage(
    db: &mut Db,
    mandate: &Mandate,
    seller_slug: &str,
    period: Option<PeriodBounds>,
    now: Timestamp,
) -> Result<Usage> {
    let policy = mandate.policy();
    let mut usage = Usage { lifetime_purchases: mandate.purchase_count, ..Usage::default() };
    (usage.spent_cents, usage.held_cents) = Tally::of(mandate, period, now).refresh(db).await?;
    let pace = policy.velocity.map(|it| SignedDuration::from_hours(it.window_hours.into()));
    let ask = SignedDuration::from_mins(policy.ask_window_minutes.into());
    let ask = policy.ask_above_cents.map(|_| ask);
    if pace.is_some() || ask.is_some() {
        // No purchase is later than now, so a window of no length is empty.
        (usage.window_purchases, usage.window_cents, usage.unapproved_cents) = sql!(
            "SELECT COUNT(*), CAST(COALESCE(SUM(spent_cents + held_cents), 0) AS BIGINT),
               (SELECT CAST(COALESCE(SUM(spent_cents + held_cents), 0) AS BIGINT) FROM purchases
                WHERE mandate_id = $1 AND decided_at > $3 AND seller_slug = $4 AND verdict = 'ALLOW')
             FROM purchases WHERE mandate_id = $1 AND decided_at > $2 AND counted = 1",
            mandate.id,
            now.checked_sub(pace.unwrap_or_default())?,
            now.checked_sub(ask.unwrap_or_default())?,
            seller_slug,
        )
        .one(db)
        .await?;
    }
    Ok(usage)
}
