//! Each mandate's usage, for rules 7 to 9. A purchase always counts at the time of its decision,
//! and a sliding window excludes its start.

use jiff::SignedDuration;
use procura_gate::{Cart, Policy, Usage};

use super::period_spend::PeriodSpend;
use crate::{
    Result,
    amount::Cents,
    db::{Batch, FromRow, Row, Tx},
    mandate::{Mandate, period_at},
};

const QUERY: &str = "SELECT b.place,
      (SELECT CAST(SUM(spent_cents) AS BIGINT) FROM period_spend
       WHERE mandate_id = b.mandate_id AND since = b.since AND step_millis = b.step_millis) AS spent_cents,
      (SELECT CAST(SUM(held_cents) AS BIGINT) FROM period_spend
       WHERE mandate_id = b.mandate_id AND since = b.since AND step_millis = b.step_millis) AS held_cents,
      COUNT(p.mandate_id) AS window_purchases,
      CAST(COALESCE(SUM(p.spent_cents + p.held_cents), 0) AS BIGINT) AS window_cents,
      (SELECT CAST(COALESCE(SUM(spent_cents + held_cents), 0) AS BIGINT) FROM purchases
       WHERE mandate_id = b.mandate_id AND decided_at > b.ask_from AND seller_slug = b.seller_slug
         AND verdict = 'ALLOW') AS unapproved_cents
    FROM batch b LEFT JOIN purchases p ON p.mandate_id = b.mandate_id AND p.decided_at > b.pace_from AND p.counted = 1
    GROUP BY b.place, b.mandate_id, b.since, b.step_millis, b.ask_from, b.seller_slug";

struct Found {
    /// Paid and held, if the period's spend is cached.
    sums: Option<(Cents, Cents)>,
    windows: Usage,
}

/// The usage for each cart, in order. The carts do not count towards each other's usage.
pub async fn usages(tx: &mut Tx, carts: &[(&Mandate, &Policy, &Cart)]) -> Result<Vec<Usage>> {
    let (now, mut batch, mut spends) = (tx.log_time, Batch::default(), Vec::new());
    for (mandate, policy, cart) in carts {
        let spend = PeriodSpend::of(mandate, period_at(policy, now)?, now);
        let pace = policy.velocity.map(|it| SignedDuration::from_hours(it.window_hours.into()));
        let ask = SignedDuration::from_mins(policy.ask_window_minutes.into());
        let ask = policy.ask_above_cents.map(|_| ask);
        // An unset window gets length zero, which matches nothing: no purchase is later than now.
        batch.push(cells! {
            mandate_id: mandate.id,
            since: spend.since,
            step_millis: spend.step_millis,
            pace_from: now.checked_sub(pace.unwrap_or_default())?,
            ask_from: now.checked_sub(ask.unwrap_or_default())?,
            seller_slug: cart.seller.slug,
        });
        spends.push((spend, mandate.purchase_count));
    }
    let rows = batch.load::<Found>(tx.conn(), QUERY).await?;
    let mut usages = Vec::new();
    for (Found { sums, windows }, (spend, lifetime_purchases)) in rows.into_iter().zip(spends) {
        let (Cents(spent_cents), Cents(held_cents)) = match sums {
            Some(sums) => sums,
            None => spend.rebuild(tx.conn()).await?,
        };
        usages.push(Usage { spent_cents, held_cents, lifetime_purchases, ..windows });
    }
    Ok(usages)
}

impl FromRow for Found {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            sums: Option::zip(row.get("spent_cents")?, row.get("held_cents")?),
            windows: Usage {
                window_purchases: row.get("window_purchases")?,
                window_cents: row.get("window_cents")?,
                unapproved_cents: row.get("unapproved_cents")?,
                ..Usage::default()
            },
        })
    }
}
