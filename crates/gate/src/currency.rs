use std::{fmt, str::FromStr};

use procura_v1 as v1;
use serde::{Deserialize, Serialize};

/// An ISO 4217 currency that people pay in, or USDC. The list is version 1's, since a mandate can
/// be signed in no other currency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Currency(v1::Currency);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown currency; use an ISO 4217 code such as USD, or USDC")]
pub struct UnknownCurrency;

impl Currency {
    pub const USD: Self = Self(v1::Currency::USD);
    pub const EUR: Self = Self(v1::Currency::EUR);
    pub const GBP: Self = Self(v1::Currency::GBP);
    pub const INR: Self = Self(v1::Currency::INR);
    pub const JPY: Self = Self(v1::Currency::JPY);
    pub const USDC: Self = Self(v1::Currency::USDC);

    pub fn code(self) -> &'static str {
        self.0.code()
    }

    /// Digits after the decimal point: 2 for cents, 0 for yen.
    pub fn decimals(self) -> u32 {
        self.0.decimals()
    }

    /// The number in a typed amount, without this currency's sign or code.
    pub fn strip_from(self, text: &str) -> &str {
        let number = text.trim().trim_start_matches(self.code()).trim_end_matches(self.code());
        number.trim().trim_matches(|c| Some(c) == self.sign())
    }

    /// About twenty US dollars, in minor units. A currency that is not listed gets twenty of its
    /// own units, which is mostly less. Rule 10 and the readback use it, so a change needs a format version.
    pub(crate) fn trifling_cents(self) -> i64 {
        let units = match self.code() {
            "BRL" | "CNY" | "HKD" | "PLN" => 100,
            "DKK" | "NOK" | "SEK" => 150,
            "CZK" | "MXN" | "ZAR" => 400,
            "INR" | "PHP" => 1_000,
            "JPY" => 3_000,
            "HUF" => 7_000,
            "KRW" => 25_000,
            _ => 20,
        };
        units * 10_i64.pow(self.decimals())
    }

    pub(crate) fn sign(self) -> Option<char> {
        self.0.sign()
    }
}

impl FromStr for Currency {
    type Err = UnknownCurrency;

    fn from_str(code: &str) -> Result<Self, UnknownCurrency> {
        code.parse().map(Self).map_err(|_| UnknownCurrency)
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl AsRef<str> for Currency {
    fn as_ref(&self) -> &str {
        self.code()
    }
}
