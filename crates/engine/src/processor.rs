//! Which processor carries a rail, and what it can do.

use procura_gate::Rail;
use procura_rails::{Disputes, Payouts, Processor, Realm, Wallets};

use crate::{Engine, Error, Result};

/// Whether Procura collects as the merchant of record, and so owes the seller a payout. On any
/// other rail the money lands with the merchant.
pub fn pays_out(rail: Rail) -> bool {
    rail == Rail::Paypal
}

impl Engine {
    /// `None` if the rail has no processor on this server.
    pub fn realm(&self, rail: Rail) -> Option<Realm> {
        self.rail(rail).ok().map(Processor::realm)
    }

    pub fn saves_wallets(&self, rail: Rail) -> bool {
        self.wallets_on(rail).is_ok()
    }

    pub(crate) fn rail(&self, rail: Rail) -> Result<&dyn Processor> {
        let client = match rail {
            Rail::Paypal => self.config.paypal.as_deref(),
            Rail::Razorpay => self.config.razorpay.as_deref(),
            Rail::X402 => None,
        };
        client.ok_or_else(|| {
            Error::Processor(format!("{} is not set up on this server.", rail.label()))
        })
    }

    pub(crate) fn wallets_on(&self, rail: Rail) -> Result<&dyn Wallets> {
        self.rail(rail)?.wallets().ok_or_else(|| lacks(rail, "saved wallets"))
    }

    pub(crate) fn payouts_on(&self, rail: Rail) -> Result<&dyn Payouts> {
        self.rail(rail)?.payouts().ok_or_else(|| lacks(rail, "payouts"))
    }

    pub(crate) fn disputes_on(&self, rail: Rail) -> Result<&dyn Disputes> {
        self.rail(rail)?.dispute_desk().ok_or_else(|| lacks(rail, "disputes"))
    }
}

fn lacks(rail: Rail, what: &str) -> Error {
    Error::conflict(format!("Procura has no {what} on {}.", rail.label()))
}
