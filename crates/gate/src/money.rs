use std::fmt;

use crate::Currency;

/// The largest amount in a policy or a cart. Sums of hundreds of these still fit in the 53 bits
/// that RFC 8785 can write exactly.
pub const MAX_AMOUNT_CENTS: i64 = 10_000_000_000_000;

/// A whole number of a currency's minor unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Money {
    pub cents: i64,
    pub currency: Currency,
}

impl Money {
    pub fn new(cents: i64, currency: Currency) -> Self {
        Self { cents, currency }
    }

    /// The bare number with every decimal place, such as `1250.50`.
    pub fn decimal(self) -> String {
        let (whole, fraction) = self.digits();
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{}{whole}{point}{fraction}", self.minus())
    }

    fn minus(self) -> &'static str {
        if self.cents < 0 { "-" } else { "" }
    }

    fn digits(self) -> (String, String) {
        let places = self.currency.decimals() as usize;
        let mut whole = format!("{:0width$}", self.cents.unsigned_abs(), width = places + 1);
        let fraction = whole.split_off(whole.len() - places);
        (whole, fraction)
    }
}

/// As people read it: `$1,250.50`, `₹2,50,000.00`, `CHF 40.00`.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, mut fraction) = self.digits();
        f.write_str(self.minus())?;
        match self.currency.sign() {
            Some(sign) => write!(f, "{sign}")?,
            None => write!(f, "{} ", self.currency)?,
        }
        let group = if self.currency == Currency::INR { 2 } else { 3 };
        for (digit, remaining) in whole.chars().zip((0..whole.len()).rev()) {
            write!(f, "{digit}")?;
            if remaining >= 3 && (remaining - 3) % group == 0 {
                f.write_str(",")?;
            }
        }
        while fraction.len() > 2 && fraction.ends_with('0') && self.currency == Currency::USDC {
            fraction.pop();
        }
        if !fraction.is_empty() {
            write!(f, ".{fraction}")?;
        }
        Ok(())
    }
}
