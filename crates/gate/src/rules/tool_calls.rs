//! The rules that differ for a paid tool call, where only the agent vouches for the price, the payee
//! and the tool.

use super::{Found, Inputs};
use crate::{PaidCall, Reason, RuleResult::*};

pub fn cart_valid(Inputs { policy, cart, .. }: Inputs) -> Found {
    let one_line = matches!(cart.items.as_slice(), [item] if item.quantity == 1);
    if cart.currency != policy.currency {
        (Block, Reason::WrongCurrency {})
    } else if !one_line || !cart.adjustments.is_empty() || cart.added_up() != Some(cart.total_cents)
    {
        (Block, Reason::UnsoundCart {})
    } else {
        (Pass, Reason::PriceClaimed {})
    }
}

pub fn tools_allowed(Inputs { policy, cart, .. }: Inputs) -> Found {
    match cart.tool_calls().all(|call| policy.lists_tool(call)) {
        true => (Pass, Reason::ToolsAllowed {}),
        false => (Block, Reason::ToolNotAllowed {}),
    }
}

/// A payee is an address, so only the same entry names it.
pub fn payee_allowed(Inputs { policy, cart, facts }: Inputs, call: PaidCall) -> Found {
    let (merchants, payee) = (&policy.merchants, &cart.seller.slug);
    if let Some(entry) = merchants.deny.iter().position(|banned| banned == payee) {
        (Block, Reason::SellerDenied { entry })
    } else if !policy.rails.contains(&facts.rail) {
        (Block, Reason::RailNotAllowed {})
    } else if merchants.lists(payee) {
        (Pass, Reason::SellerAllowed {})
    } else if call == PaidCall::Elsewhere && merchants.allow.is_some() {
        // `mandate emit` approves every ASK, so an unlisted payee must BLOCK here.
        (Block, Reason::SellerNotListed {})
    } else {
        (Ask, Reason::PayeeNotNamed {})
    }
}
