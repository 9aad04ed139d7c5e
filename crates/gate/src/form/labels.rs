//! What a person sees for each entry of the form, and for a field in an error.

use super::{PolicyForm, row_of};

impl PolicyForm {
    /// An entry's label. That of a row's entry names the row: `Limit 2: Amount`.
    pub fn label(name: &str) -> String {
        match row_of(name) {
            Some((list @ ("limits" | "schedule.except"), row, field)) => {
                format!("{}: {}", Self::row_label(list, row), Self::label_in_row(field))
            }
            _ => plain_label(name).to_owned(),
        }
    }

    pub fn row_label(list: &str, row: usize) -> String {
        format!("{} {}", if list == "limits" { "Limit" } else { "Break" }, row.saturating_add(1))
    }

    pub fn label_in_row(field: &str) -> &str {
        match field {
            "amountCents" => "Amount",
            "maxPurchases" => "Number of purchases",
            "per" => "Counted",
            "categories" | "goods" => "Only on these goods",
            "merchants" => "Only at these sellers",
            "eachMerchant" => "For each seller apart",
            "charge" => "What counts",
            "then" => "Past the limit",
            "from" => "First day",
            "until" => "Last day",
            other => other,
        }
    }
}

fn plain_label(name: &str) -> &str {
    match name {
        "agentName" => "Agent's name",
        "currency" => "Currency",
        "budget.amountCents" => "Budget",
        "budget.period" => "Period",
        "timeZone" => "Time zone",
        "perPurchaseMaxCents" => "Largest purchase",
        "perPurchaseMinCents" => "Smallest purchase",
        "askAboveCents" => "Ask me above",
        "askWindowMinutes" => "Count together for (minutes)",
        "goods.allow" => "Allow these goods",
        "goods.deny" => "Never these goods",
        "merchants.allow" => "Only these sellers",
        "merchants.deny" => "Never these sellers",
        "merchants.names" => "A seller's name",
        "merchants.otherwise" => "At any other seller",
        "merchants.askWhenNew" => "Ask me about a new seller",
        "velocity" | "velocity.windowHours" => "Window (hours)",
        "velocity.maxPurchases" => "Purchases per window",
        "velocity.maxAmountCents" => "Amount per window",
        "maxPurchases" => "Purchases in all",
        "rails" => "Ways to pay",
        "tools" => "Paid tool calls",
        "maxQuantity" => "Most of one item",
        "quantityAboveCents" => "Any number of one item up to",
        "priceTolerancePercent" => "Price tolerance (%)",
        "startsAt" => "Start date",
        "expiresAt" => "End date",
        "schedule.from" => "Each day from",
        "schedule.until" => "Each day until",
        "schedule.except" => "Breaks",
        "limits" => "Further limits",
        "preferences" => "Preferences",
        "amountCents" => "The amount",
        other => other,
    }
}
