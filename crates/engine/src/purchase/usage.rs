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

/// The same windows, over the purchases beneath a mandate.
const BENEATH: &str = "SELECT b.place, CAST(NULL AS BIGINT) AS spent_cents, CAST(NULL AS BIGINT) AS held_cents,
      COUNT(p.mandate_id) AS window_purchases,
      CAST(COALESCE(SUM(p.spent_cents + p.held_cents), 0) AS BIGINT) AS window_cents,
      (SELECT CAST(COALESCE(SUM(spent_cents + held_cents), 0) AS BIGINT) FROM parent_holds
       WHERE mandate_id = b.mandate_id AND decided_at > b.ask_from AND seller_slug = b.seller_slug
         AND verdict = 'ALLOW') AS unapproved_cents
    FROM batch b LEFT JOIN parent_holds p ON p.mandate_id = b.mandate_id AND p.decided_at > b.pace_from AND p.counted = 1
    GROUP BY b.place, b.mandate_id, b.ask_from, b.seller_slug";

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
        let ask = policy.ask_threshold_cents().map(|_| ask);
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
    let beneath = match carts.iter().any(|(it, policy, _)| it.has_children && has_windows(policy)) {
        true => batch.load::<Found>(tx.conn(), BENEATH).await?,
        false => Vec::new(),
    };
    let (mut usages, mut beneath) = (Vec::new(), beneath.into_iter());
    for (Found { sums, mut windows }, (spend, lifetime_purchases)) in rows.into_iter().zip(spends) {
        let (Cents(spent_cents), Cents(held_cents)) = match sums {
            Some(sums) => sums,
            None => spend.rebuild(tx.conn()).await?,
        };
        if let Some(Found { windows: below, .. }) = beneath.next() {
            windows.window_purchases =
                windows.window_purchases.saturating_add(below.window_purchases);
            windows.window_cents = windows.window_cents.saturating_add(below.window_cents);
            windows.unapproved_cents =
                windows.unapproved_cents.saturating_add(below.unapproved_cents);
        }
        usages.push(Usage { spent_cents, held_cents, lifetime_purchases, ..windows });
    }
    Ok(usages)
}

fn has_windows(policy: &Policy) -> bool {
    policy.velocity.is_some() || policy.ask_threshold_cents().is_some()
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
