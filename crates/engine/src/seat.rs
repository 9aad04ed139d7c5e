//! An account acting as one seller: where it is paid, and how it answers orders.

use std::str::FromStr;

use email_address::{EmailAddress, Options};

use crate::Error;

const MAX_ADDRESS_BYTES: usize = 127;

/// The email address of the seller's PayPal account.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PayoutAddress(pub(crate) String);

impl FromStr for PayoutAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (text, bare) =
            (text.trim(), Options::default().with_required_tld().without_display_text());
        if text.len() > MAX_ADDRESS_BYTES || EmailAddress::parse_with_options(text, bare).is_err() {
            return Err(Error::invalid(
                "Payout address",
                "must be the email address of a PayPal account",
            ));
        }
        Ok(Self(text.to_owned()))
    }
}
