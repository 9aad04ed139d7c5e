//! Checks the periods and the local time that a decision used, against the mandate's zone.

use jiff::tz::TimeZone;
use procura_gate::{Facts, Period, PeriodBounds, Policy};

use super::{Checked, Given};

/// No zone is further than this from UTC.
const WIDEST_OFFSET_HOURS: i64 = 14;

pub(super) fn check(given: &mut Given, policy: &Policy, facts: &Facts) -> Checked {
    let now = facts.now;
    require!(
        facts.limits.len() == policy.limits.len(),
        ReplayUsage,
        "Each limit must have its usage."
    );
    let limits =
        policy.limits.iter().zip(&facts.limits).map(|(limit, used)| (limit.period(), used.period));
    let periods = limits.chain([(Some(policy.budget.period), facts.period)]);
    let periods =
        Vec::from_iter(periods.map(|(period, bounds)| (period.unwrap_or(Period::Once), bounds)));
    let uses_zone =
        policy.schedule.is_some() || periods.iter().any(|(period, _)| *period != Period::Once);
    let zone = match policy.time_zone.as_str() {
        name if name != "UTC" && uses_zone => (given.zones)(name),
        _ => Some(TimeZone::UTC),
    };
    given.tally.unchecked_periods += u64::from(zone.is_none());
    let holds = |&(period, bounds): &(Period, Option<PeriodBounds>)| match (&zone, bounds) {
        (Some(zone), _) => period.bounds(zone, now).is_ok_and(|it| it == bounds),
        (None, Some(bounds)) => period != Period::Once && (bounds.start..bounds.end).contains(&now),
        (None, None) => period == Period::Once,
    };
    require!(
        periods.iter().all(holds),
        TimePeriod,
        "These are not the bounds of the budget period that holds {now}."
    );
    let on_time = match (&zone, facts.local_time) {
        (_, None) => policy.schedule.is_none(),
        (Some(zone), Some(local)) => local == zone.to_datetime(now),
        (None, Some(local)) => {
            local.duration_since(TimeZone::UTC.to_datetime(now)).as_hours().abs()
                <= WIDEST_OFFSET_HOURS
        }
    };
    require!(on_time, TimePeriod, "This is not the mandate's local time at {now}.");
    Ok(())
}
