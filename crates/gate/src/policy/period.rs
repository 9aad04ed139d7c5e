//! The calendar periods in which a budget or a limit starts afresh.

use jiff::{
    SignedDuration, Timestamp, ToSpan,
    civil::{Date, date},
    tz::TimeZone,
};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantArray};

use crate::PeriodBounds;

/// Every fortnight starts an even number of weeks from this Monday.
const FIRST_FORTNIGHT: Date = date(2026, 1, 5);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    AsRefStr,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Period {
    Hour,
    Day,
    /// From Monday.
    Week,
    /// From every second Monday.
    Fortnight,
    Month,
    /// From January, April, July and October.
    Quarter,
    Year,
    Once,
}

impl Period {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    /// The period that holds `now`, or `None` for one that never turns over.
    pub fn bounds(
        self,
        zone: &TimeZone,
        now: Timestamp,
    ) -> Result<Option<PeriodBounds>, jiff::Error> {
        let local = zone.to_datetime(now);
        let today = local.date();
        let days_in = i64::from(today.since(FIRST_FORTNIGHT)?.get_days());
        let (first_day, length) = match self {
            Self::Once => return Ok(None),
            Self::Hour => {
                // Counted back from now, since a clock that is set back shows one hour twice.
                let on_the_hour = today.at(local.hour(), 0, 0, 0);
                let start = now.checked_sub(local.duration_since(on_the_hour))?;
                let end = start.checked_add(SignedDuration::from_hours(1))?;
                return Ok(Some(PeriodBounds { start, end }));
            }
            Self::Day => (today, 1.day()),
            Self::Week => (today.checked_sub(days_in.rem_euclid(7).days())?, 1.week()),
            Self::Fortnight => (today.checked_sub(days_in.rem_euclid(14).days())?, 2.weeks()),
            Self::Month => (today.first_of_month(), 1.month()),
            Self::Quarter => {
                (Date::new(today.year(), (today.month() - 1) / 3 * 3 + 1, 1)?, 3.months())
            }
            Self::Year => (today.first_of_year(), 1.year()),
        };
        Ok(Some(PeriodBounds {
            start: zone.to_timestamp(first_day.into())?,
            end: zone.to_timestamp(first_day.checked_add(length)?.into())?,
        }))
    }

    /// The words after an amount: "$60.00 a month".
    pub fn each(self) -> &'static str {
        match self {
            Self::Hour => "an hour",
            Self::Day => "a day",
            Self::Week => "a week",
            Self::Fortnight => "a fortnight",
            Self::Month => "a month",
            Self::Quarter => "a quarter",
            Self::Year => "a year",
            Self::Once => "in total",
        }
    }

    /// The words after "left": "$41.25 left this month".
    pub fn current(self) -> &'static str {
        match self {
            Self::Hour => "this hour",
            Self::Day => "today",
            Self::Week => "this week",
            Self::Fortnight => "this fortnight",
            Self::Month => "this month",
            Self::Quarter => "this quarter",
            Self::Year => "this year",
            Self::Once => "in total",
        }
    }

    /// The words after "starting afresh".
    pub(crate) fn turnover(self) -> Option<&'static str> {
        Some(match self {
            Self::Hour => "on the hour",
            Self::Day => "at midnight",
            Self::Week => "each Monday",
            Self::Fortnight => "every second Monday, counted from 5 January 2026",
            Self::Month => "on the 1st",
            Self::Quarter => "on 1 January, April, July and October",
            Self::Year => "on 1 January",
            Self::Once => return None,
        })
    }
}
