//! Time zones and budget periods. The zone database stays here, out of the gate and the browser.

use jiff::{Timestamp, ToSpan, tz::TimeZone};
use procura_gate::{Period, PeriodBounds, Policy, Seller, compile::Setting};

use crate::{Error, Result};

pub fn time_zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name)
        .ok()
        .filter(|zone| !zone.is_unknown())
        .ok_or_else(|| Error::invalid("timeZone", "must be an IANA zone such as Europe/Paris"))
}

/// What the compiler needs to read words that were written in this zone.
pub fn setting_in(zone_name: &str, now: Timestamp, sellers: Vec<Seller>) -> Result<Setting> {
    Ok(Setting { now, zone_name: zone_name.to_owned(), zone: time_zone(zone_name)?, sellers })
}

/// The budget period that holds `now`, or `None` for a budget that never turns over.
pub fn period_at(policy: &Policy, now: Timestamp) -> Result<Option<PeriodBounds>> {
    let zone = time_zone(&policy.time_zone)?;
    let today = zone.to_datetime(now).date();
    let (first_day, length) = match policy.budget.period {
        Period::Once => return Ok(None),
        Period::Day => (today, 1.day()),
        Period::Week => (
            today.checked_sub(i64::from(today.weekday().to_monday_zero_offset()).days())?,
            1.week(),
        ),
        Period::Month => (today.first_of_month(), 1.month()),
        Period::Year => (today.first_of_year(), 1.year()),
    };
    Ok(Some(PeriodBounds {
        start: zone.to_timestamp(first_day.into())?,
        end: zone.to_timestamp(first_day.checked_add(length)?.into())?,
    }))
}

#[cfg(test)]
mod tests {
    use procura_gate::{Budget, Currency};

    use super::*;

    #[test]
    fn periods_turn_over_at_local_midnight() {
        #[rustfmt::skip]
        let cases = [
            (Period::Month, "America/New_York", "2027-04-01T03:59:59Z", "2027-03-01T05:00:00Z", "2027-04-01T04:00:00Z"),
            (Period::Day, "Europe/London", "2027-03-28T12:00:00Z", "2027-03-28T00:00:00Z", "2027-03-28T23:00:00Z"),
            // Santiago's clocks skip this midnight.
            (Period::Day, "America/Santiago", "2026-09-06T12:00:00Z", "2026-09-06T04:00:00Z", "2026-09-07T03:00:00Z"),
            (Period::Week, "Asia/Kolkata", "2027-01-03T18:30:00Z", "2027-01-03T18:30:00Z", "2027-01-10T18:30:00Z"),
            (Period::Week, "UTC", "2027-01-03T23:59:59Z", "2026-12-28T00:00:00Z", "2027-01-04T00:00:00Z"),
            (Period::Year, "Pacific/Auckland", "2026-12-31T11:00:00Z", "2026-12-31T11:00:00Z", "2027-12-31T11:00:00Z"),
        ];
        for (period, zone, now, start, end) in cases {
            let mut policy = Policy::new(Currency::USD, Budget { amount_cents: 1, period });
            policy.time_zone = zone.to_owned();
            let bounds = period_at(&policy, now.parse().unwrap()).unwrap().unwrap();
            assert_eq!(
                (bounds.start.to_string(), bounds.end.to_string()),
                (start.into(), end.into()),
                "{zone}"
            );
        }
    }
}
