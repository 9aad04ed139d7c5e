//! The parts of an order's amount, which PayPal requires to add up exactly.

use std::collections::BTreeMap;

use procura_gate::{AdjustmentKind, Cart, Money};
use serde::Deserialize;
use serde_json::Value;

use crate::{RailError, paypal::amount::Amount};

const ITEMS: &str = "item_total";
const DISCOUNT: &str = "discount";

/// The `breakdown` of a new order. An adjustment that comes to zero is left out.
pub(super) fn build(cart: &Cart) -> Result<BTreeMap<&'static str, Amount>, RailError> {
    check_sums(cart)?;
    let stated = parts(cart).into_iter().filter(|(name, part)| *name == ITEMS || part.cents != 0);
    stated.map(|(name, part)| Ok((name, Amount::new(part)?))).collect()
}

/// Describes the first part of a reply's `breakdown` that is not the cart's. A part that the reply
/// leaves out is not compared, since the total is.
pub(super) fn difference(shown: &Value, cart: &Cart) -> Option<String> {
    parts(cart).into_iter().find_map(|(name, expected)| {
        let part = shown.get(name).filter(|part| !part.is_null())?;
        match Amount::deserialize(part).ok().and_then(|amount| amount.size()) {
            None => Some(format!("the amount's {name} is unreadable")),
            Some(shown) if shown == expected => None,
            Some(shown) => Some(format!("the amount's {name} is {shown}, not {expected}")),
        }
    })
}

/// By PayPal's names. It writes a discount above zero, and subtracts it.
fn parts(cart: &Cart) -> [(&'static str, Money); 5] {
    let parts = [
        (ITEMS, Cart::sum(&cart.items).unwrap_or(0)),
        ("tax_total", cart.adjusted_cents(AdjustmentKind::Tax)),
        ("shipping", cart.adjusted_cents(AdjustmentKind::Shipping)),
        ("handling", cart.adjusted_cents(AdjustmentKind::Fee)),
        (DISCOUNT, cart.adjusted_cents(AdjustmentKind::Discount).saturating_neg()),
    ];
    parts.map(|(name, cents)| (name, Money::new(cents, cart.currency)))
}

fn check_sums(cart: &Cart) -> Result<(), RailError> {
    let parts = parts(cart);
    let signed =
        parts.map(|(name, it)| i128::from(it.cents) * if name == DISCOUNT { -1 } else { 1 });
    let adds_up = signed.iter().sum::<i128>() == i128::from(cart.total_cents);
    let flaw = if cart.items.iter().any(|item| item.quantity == 0 || item.unit_price_cents < 0) {
        "a line of the cart has no units or a negative price"
    } else if parts.iter().any(|(_, part)| part.cents < 0) {
        "an adjustment of the cart has the wrong sign"
    } else if Cart::sum(&cart.items).is_none() || !adds_up {
        "the cart's total is not the sum of its lines"
    } else if cart.total_cents <= 0 {
        "PayPal cannot charge a total of zero"
    } else {
        return Ok(());
    };
    Err(RailError::Rejected(flaw.to_owned()))
}
