use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// An ISO 4217 currency that people pay in, or USDC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
pub struct Currency {
    code: Code,
    decimals: u32,
}

// Behind an alias, serde does not try to borrow the field from its input.
type Code = &'static str;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown currency; use an ISO 4217 code such as USD, or USDC")]
pub struct UnknownCurrency;

impl Currency {
    pub const USD: Self = Self { code: "USD", decimals: 2 };
    pub const EUR: Self = Self { code: "EUR", decimals: 2 };
    pub const GBP: Self = Self { code: "GBP", decimals: 2 };
    pub const INR: Self = Self { code: "INR", decimals: 2 };
    pub const JPY: Self = Self { code: "JPY", decimals: 0 };
    pub const USDC: Self = Self { code: "USDC", decimals: 6 };

    pub fn code(self) -> &'static str {
        self.code
    }

    /// Digits after the decimal point: 2 for cents, 0 for yen.
    pub fn decimals(self) -> u32 {
        self.decimals
    }

    /// The number in a typed amount, without this currency's sign or code.
    pub fn strip_from(self, text: &str) -> &str {
        let number = text.trim().trim_start_matches(self.code).trim_end_matches(self.code);
        number.trim().trim_matches(|c| Some(c) == self.sign())
    }

    /// Readbacks are signed, so the signs live here, where no dependency update can change them.
    pub(crate) fn sign(self) -> Option<char> {
        match self.code {
            "USD" => Some('$'),
            "EUR" => Some('€'),
            "GBP" => Some('£'),
            "INR" => Some('₹'),
            "JPY" => Some('¥'),
            _ => None,
        }
    }
}

impl FromStr for Currency {
    type Err = UnknownCurrency;

    fn from_str(code: &str) -> Result<Self, UnknownCurrency> {
        if code == Self::USDC.code {
            return Ok(Self::USDC);
        }
        let iso = iso_currency::Currency::from_code(code).ok_or(UnknownCurrency)?;
        // Gold, test codes and the like have no minor unit.
        let decimals = iso.exponent().ok_or(UnknownCurrency)?.into();
        Ok(Self { code: iso.code(), decimals })
    }
}

impl TryFrom<String> for Currency {
    type Error = UnknownCurrency;

    fn try_from(code: String) -> Result<Self, UnknownCurrency> {
        code.parse()
    }
}

impl From<Currency> for &'static str {
    fn from(currency: Currency) -> Self {
        currency.code
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code)
    }
}

impl AsRef<str> for Currency {
    fn as_ref(&self) -> &str {
        self.code
    }
}
