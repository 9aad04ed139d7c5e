//! A mandate's budget as the person and the agent are shown it.

use jiff::{SignedDuration, Timestamp};
use procura_gate::{LimitCounter, PeriodBounds};

use super::{Purchases, limit_counters::LimitCounters, period_spend::PeriodSpend};
use crate::{
    Result,
    amount::Cents,
    mandate::{Mandate, period_at},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BudgetStatus {
    pub period: Option<PeriodBounds>,
    pub spent_cents: Cents,
    pub held_cents: Cents,
    pub remaining_cents: Cents,
}

/// Spending over a span of time, for the burn-down chart.
#[derive(Clone, Debug)]
pub struct BurnDown {
    pub span: PeriodBounds,
    /// Oldest first: a time, what was paid then, and what is still held from then.
    pub steps: Vec<(Timestamp, Cents, Cents)>,
}

impl Purchases {
    pub async fn budget(&self, mandate: &Mandate) -> Result<BudgetStatus> {
        let mut conn = self.db.read().await?;
        let now = self.db.log_time(&mut conn).await?;
        let period = period_at(mandate.policy(), now)?;
        let (spent_cents, held_cents) =
            PeriodSpend::of(mandate, period, now).sums(&mut conn).await?;
        let remaining_cents =
            (Cents(mandate.policy().budget.amount_cents) - spent_cents - held_cents)
                .max(Cents::ZERO);
        Ok(BudgetStatus { period, spent_cents, held_cents, remaining_cents })
    }

    /// What each of the policy's limits has used in its present period.
    pub async fn limit_counters(&self, mandate: &Mandate) -> Result<Vec<LimitCounter>> {
        let mut conn = self.db.read().await?;
        let now = self.db.log_time(&mut conn).await?;
        Ok(LimitCounters::current(&mut conn, mandate, now).await?.into_inner())
    }

    pub async fn burn_down(&self, mandate: &Mandate) -> Result<BurnDown> {
        let mut conn = self.db.read().await?;
        let now = self.db.log_time(&mut conn).await?;
        let period = period_at(mandate.policy(), now)?;
        let span = match period {
            Some(period) => period,
            None => PeriodBounds {
                start: mandate.created_at,
                end: now.checked_add(SignedDuration::from_hours(24))?,
            },
        };
        let steps = PeriodSpend::of(mandate, period, now).steps(&mut conn).await?;
        Ok(BurnDown { span, steps })
    }
}
