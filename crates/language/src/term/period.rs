//! Lengths of time, and the calendar periods that they match.

use jiff::{Span, civil::Date, tz::TimeZone};
use procura_gate::Period;
use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Unit {
    Hour,
    Day,
    Week,
    Fortnight,
    Month,
    Quarter,
    Year,
}

/// "2 weeks".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    pub times: u32,
    pub unit: Unit,
}

impl Length {
    /// With a month as 30 days.
    pub fn hours(self) -> u32 {
        self.times.saturating_mul(match self.unit {
            Unit::Hour => 1,
            Unit::Day => 24,
            Unit::Week => 7 * 24,
            Unit::Fortnight => 14 * 24,
            Unit::Month => 30 * 24,
            Unit::Quarter => 90 * 24,
            Unit::Year => 365 * 24,
        })
    }

    /// The calendar period of this length, if there is one.
    pub fn period(self) -> Option<Period> {
        Some(match (self.hours(), self.unit) {
            (1, _) => Period::Hour,
            (24, _) => Period::Day,
            (168, _) => Period::Week,
            (336, _) => Period::Fortnight,
            (720, _) => Period::Month,
            (2160, _) => Period::Quarter,
            (8760, _) | (8640, Unit::Month) => Period::Year,
            _ => return None,
        })
    }

    pub fn span(self) -> Option<Span> {
        let (span, times) = (Span::new(), i64::from(self.times));
        let span = match self.unit {
            Unit::Hour => span.try_hours(times),
            Unit::Day => span.try_days(times),
            Unit::Week => span.try_weeks(times),
            Unit::Fortnight => span.try_weeks(2 * times),
            Unit::Month => span.try_months(times),
            Unit::Quarter => span.try_months(3 * times),
            Unit::Year => span.try_years(times),
        };
        span.ok()
    }
}

impl Unit {
    /// The first and last days of the calendar period that holds `day`.
    pub fn around(self, day: Date) -> Option<(Date, Date)> {
        let period = Length { times: 1, unit: self }.period().filter(|_| self != Self::Hour)?;
        let utc = TimeZone::UTC;
        let bounds = period.bounds(&utc, utc.to_timestamp(day.into()).ok()?).ok()??;
        let [first, next] = [bounds.start, bounds.end].map(|it| utc.to_datetime(it).date());
        Some((first, next.yesterday().ok()?))
    }
}
