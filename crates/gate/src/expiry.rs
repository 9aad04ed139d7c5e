use std::{fmt, str::FromStr};

use jiff::{Timestamp, ZonedDateTime, civil::DateTime};
use procura_v1 as v1;
use serde::{Deserialize, Serialize};

/// The moment a mandate starts or ends. It keeps its UTC offset, so the readback can give the person's own
/// clock time without a time-zone database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Expiry(v1::Expiry);

impl Expiry {
    pub fn timestamp(self) -> Timestamp {
        self.0.timestamp()
    }

    /// The date and time on the clock that it was written for.
    pub fn clock_time(self) -> DateTime {
        self.0.clock_time()
    }

    pub(crate) fn in_utc(self) -> Self {
        Self(self.0.in_utc())
    }

    /// `31 January 2027 at 23:59 (UTC-05:00)`.
    pub fn in_words(self) -> String {
        self.0.in_words()
    }
}

impl From<&ZonedDateTime> for Expiry {
    fn from(zoned: &ZonedDateTime) -> Self {
        Self(zoned.into())
    }
}

impl FromStr for Expiry {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Expiry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
