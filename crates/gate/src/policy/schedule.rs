//! The days and hours in which a mandate may be used, on the clock of its zone.

use std::{fmt, str::FromStr};

use jiff::civil::{Date, DateTime, Time};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use strum::{AsRefStr, VariantArray};

use crate::wording::join;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Schedule {
    /// Every day if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<Vec<Weekday>>,
    /// Midnight if left out. If it is later than `until`, the hours run past midnight.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<ClockTime>,
    /// The first minute that is too late. Midnight if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<ClockTime>,
    /// Dates on which nothing may be bought.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<DateRange>,
}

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
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Weekday {
    #[serde(alias = "monday")]
    Mon,
    #[serde(alias = "tuesday")]
    Tue,
    #[serde(alias = "wednesday")]
    Wed,
    #[serde(alias = "thursday")]
    Thu,
    #[serde(alias = "friday")]
    Fri,
    #[serde(alias = "saturday")]
    Sat,
    #[serde(alias = "sunday")]
    Sun,
}

/// A time of day to the minute, written `09:30`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ClockTime(Time);

/// Both days are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DateRange {
    #[serde(deserialize_with = "whole_day")]
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = Date))]
    pub from: Date,
    #[serde(deserialize_with = "whole_day")]
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = Date))]
    pub until: Date,
}

impl Schedule {
    /// The position of the first range of dates that holds this one.
    pub(crate) fn away_on(&self, date: Date) -> Option<usize> {
        self.except.iter().position(|range| (range.from..=range.until).contains(&date))
    }

    pub(crate) fn allows_day(&self, day: Weekday) -> bool {
        self.days.as_ref().is_none_or(|days| days.contains(&day))
    }

    pub(crate) fn allows_time(&self, time: Time) -> bool {
        let (ClockTime(from), ClockTime(until)) = self.hours();
        if from < until { (from..until).contains(&time) } else { time >= from || time < until }
    }

    /// The same time twice means all day.
    pub(crate) fn hours(&self) -> (ClockTime, ClockTime) {
        (self.from.unwrap_or_default(), self.until.unwrap_or_default())
    }

    /// `on Saturdays and Sundays`, or `None` if every day is allowed.
    pub(crate) fn days_in_words(&self) -> Option<String> {
        let days = Weekday::ALL.iter().filter(|day| self.allows_day(**day));
        let names = days.map(|day| format!("{}s", day.label()));
        self.days.is_some().then(|| format!("on {}", join(names, "and")))
    }

    /// `from 09:00 until 17:00`, or `None` if every hour is allowed.
    pub(crate) fn hours_in_words(&self) -> Option<String> {
        let (from, until) = self.hours();
        let clock = |time: ClockTime| {
            if time == ClockTime::default() { "midnight".to_owned() } else { time.to_string() }
        };
        (from != until).then(|| format!("from {} until {}", clock(from), clock(until)))
    }
}

impl Weekday {
    /// From Monday.
    pub const ALL: &'static [Self] = Self::VARIANTS;

    pub fn of(time: DateTime) -> Self {
        let place = time.weekday().to_monday_zero_offset().unsigned_abs();
        Self::ALL.get(usize::from(place)).copied().unwrap_or(Self::Sun)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Mon => "Monday",
            Self::Tue => "Tuesday",
            Self::Wed => "Wednesday",
            Self::Thu => "Thursday",
            Self::Fri => "Friday",
            Self::Sat => "Saturday",
            Self::Sun => "Sunday",
        }
    }
}

impl ClockTime {
    /// 24:00 is midnight.
    pub fn new(hour: i8, minute: i8) -> Option<Self> {
        let hour = if (hour, minute) == (24, 0) { 0 } else { hour };
        Time::new(hour, minute, 0, 0).ok().map(Self)
    }

    pub(crate) fn time(self) -> Time {
        self.0
    }
}

impl FromStr for ClockTime {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (hour, minute) = text.split_once(':').filter(|(_, minute)| minute.len() == 2)?;
            Self::new(hour.parse().ok()?, minute.parse().ok()?)
        };
        read().ok_or("expected a time of day such as 09:30")
    }
}

impl TryFrom<String> for ClockTime {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<ClockTime> for String {
    fn from(time: ClockTime) -> Self {
        time.to_string()
    }
}

impl fmt::Display for ClockTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0.hour(), self.0.minute())
    }
}

impl DateRange {
    /// `from 10 January 2027 to 20 January 2027`, or `on 25 December 2027`.
    pub(crate) fn in_words(self) -> String {
        let [from, until] =
            [self.from, self.until].map(|day| day.strftime("%-d %B %Y").to_string());
        if from == until { format!("on {from}") } else { format!("from {from} to {until}") }
    }
}

/// A date's own parser would accept a time after it, and drop that.
fn whole_day<'de, D: Deserializer<'de>>(json: D) -> Result<Date, D::Error> {
    Date::strptime("%Y-%m-%d", String::deserialize(json)?)
        .map_err(|_| D::Error::custom("expected a date such as 2027-01-31"))
}
