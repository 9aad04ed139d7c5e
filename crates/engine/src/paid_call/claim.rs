//! The cart of a paid tool call, at the price that is claimed for it.

use std::collections::BTreeSet;

use procura_gate::{Cart, Currency, Intent, Money, PaidCall, Policy, is_tool_name};
use procura_proof::consent::SettlementRef;
use procura_rails::x402::Challenge;
use serde::{Deserialize, Serialize};

use crate::{Error, Order, OrderLine, Purchase, Result, catalog::Priced, intent::IntentCheck};

const MAX_CALLS: usize = 100;
/// Stands for a name that the mandate lacks, which is free text and so stays out of the log.
const UNLISTED: &str = "an unlisted tool call";

/// Makes an order a paid tool call: its seller is then the payee, and its SKUs are the calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub(crate) amount_cents: i64,
    pub(crate) currency: Currency,
    pub(crate) source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// In RFC 8785 form.
    Challenge(String),
    Elsewhere(SettlementRef),
}

impl Claim {
    pub(crate) fn price(&self, policy: &Policy, order: &Order) -> Priced {
        let calls = order.items.iter().map(|line| line.sku.as_str());
        let calls = calls.map(|call| if policy.lists_tool(call) { call } else { UNLISTED });
        let total = Money::new(self.amount_cents, self.currency);
        let cart = Cart::of_tool_calls(&order.seller_slug, calls, total);
        let paid_call = Some(match self.source {
            Source::Challenge(_) => PaidCall::FromWallet,
            Source::Elsewhere(_) => PaidCall::Elsewhere,
        });
        Priced {
            cart,
            seller_known: true,
            unknown_lines: Vec::new(),
            listings: Vec::new(),
            paid_call,
        }
    }

    pub(crate) fn intent() -> IntentCheck {
        let detail = "A tool call has no listing to compare.".to_owned();
        IntentCheck { result: Intent::Skipped, detail, model: None }
    }

    pub(crate) fn payment_ref(&self) -> Option<&str> {
        match &self.source {
            Source::Challenge(_) => None,
            Source::Elsewhere(settlement) => Some(&settlement.payment_ref),
        }
    }
}

impl Purchase {
    /// The 402 challenge that it answers, if it answers one.
    pub fn challenge(&self) -> Option<Challenge> {
        let Source::Challenge(json) = &self.order.claim.as_ref()?.source else { return None };
        Challenge::read(&serde_json::from_str(json).ok()?).ok()
    }

    /// The calls that the deciding policy did not name, as they were sent.
    pub fn unlisted_calls(&self) -> impl Iterator<Item = &str> {
        let calls = self.order.items.iter().map(|line| line.sku.as_str());
        calls.filter(|call| self.order.claim.is_some() && !self.decision.policy.lists_tool(call))
    }
}

/// Sorted and each once, so that the same calls always make the same order.
pub(crate) fn tool_lines(field: &str, calls: &[String]) -> Result<Vec<OrderLine>> {
    if !(1..=MAX_CALLS).contains(&calls.len()) {
        return Err(Error::invalid(field, format!("must hold 1 to {MAX_CALLS} calls")));
    }
    if !calls.iter().all(|call| is_tool_name(call)) {
        let problem = "must name a tool, such as weather.lookup: 1 to 64 letters, digits or _-./:";
        return Err(Error::invalid(field, problem));
    }
    let calls = BTreeSet::from_iter(calls).into_iter();
    Ok(calls.map(|call| OrderLine { sku: call.clone(), quantity: 1 }).collect())
}
