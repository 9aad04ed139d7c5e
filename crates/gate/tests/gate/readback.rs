//! People sign these words. If one of these texts must change, so must `READBACK_VERSION`.

use std::collections::HashMap;

use procura_gate::{Category, readback};
use serde_json::json;

use crate::case::policy;

#[test]
fn the_defaults() {
    assert_eq!(
        readback(&policy(json!({})).unwrap()),
        "Your agent may spend up to $60.00 a month, starting afresh on the 1st (UTC time).
No single purchase may cost more than $60.00.
It may buy goods of any category.
It need not ask you because of a purchase's size.
It must ask you before buying more than 5 of one item, or paying more than 50% above the market price.
It pays only through PayPal, and must ask you when no wallet is saved.
It may never buy a listing that screening has flagged.
This mandate lasts until you revoke it."
    );
}

#[test]
fn every_field() {
    let fields = json!({
        "currency": "EUR", "budget": {"amountCents": 125_000, "period": "week"},
        "timeZone": "Europe/Paris", "perPurchaseMaxCents": 9000, "perPurchaseMinCents": 200,
        "askAboveCents": 2500, "askWindowMinutes": 120,
        "categories": {"allow": ["groceries", "pet", "alcohol"], "deny": ["alcohol", "gift_cards"]},
        "merchants": {"allow": ["a", "b", "c"], "deny": ["d"]},
        "velocity": {"windowHours": 48, "maxPurchases": 1, "maxAmountCents": 5000},
        "maxPurchases": 9, "rails": ["paypal", "x402"], "tools": ["weather.lookup"],
        "maxQuantity": 2, "priceTolerancePercent": 10, "expiresAt": "2027-01-31T23:59:00+01:00",
    });
    assert_eq!(
        readback(&policy(fields).unwrap()),
        "Your agent may spend up to €1,250.00 a week, starting afresh each Monday (Europe/Paris time).
Each purchase must cost between €2.00 and €90.00.
It may buy only groceries and pet supplies.
It may never buy alcohol or gift cards.
It may buy only from a, b and c.
It may never buy from d.
It must ask you before spending more than €25.00.
What it buys from one seller within 2 hours without asking counts together.
It may make at most 1 purchase in any 2 days.
It may spend at most €50.00 in any 2 days.
It may make at most 9 purchases in all.
It must ask you before buying more than 2 of one item, or paying more than 10% above the market price.
It pays only through PayPal or HTTP 402, and must ask you when no wallet is saved.
It may never buy a listing that screening has flagged.
It may pay only for these tool calls: weather.lookup.
For a tool call, it must ask you before paying anyone whom this mandate does not name.
This mandate ends on 31 January 2027 at 23:59 (UTC+01:00)."
    );
}

#[test]
fn the_narrowest_policy() {
    let fields = json!({
        "currency": "USDC", "budget": {"amountCents": 1, "period": "once"}, "askAboveCents": 0,
        "categories": {"allow": []}, "merchants": {"allow": []},
    });
    assert_eq!(
        readback(&policy(fields).unwrap()),
        "Your agent may spend up to USDC 0.000001 in total.
No single purchase may cost more than USDC 0.000001.
It may not buy goods of any category.
It may not buy from any seller.
It must ask you before every purchase.
It must ask you before buying more than 5 of one item, or paying more than 50% above the market price.
It pays only through HTTP 402, and must ask you when no wallet is saved.
It may never buy a listing that screening has flagged.
It may not pay for any tool call.
This mandate lasts until you revoke it."
    );
}

/// Every value here enforces something that the others of its field do not.
#[test]
fn no_two_changes_of_one_or_two_fields_share_a_readback() {
    let lists = |names: Vec<&str>| {
        let each =
            names.iter().flat_map(|name| [json!({"allow": [name]}), json!({"deny": [name]})]);
        json!(each.chain([json!({"allow": []}), json!({"allow": names})]).collect::<Vec<_>>())
    };
    let budgets =
        ["day", "week", "month", "year"].map(|p| json!({"amountCents": 6001, "period": p}));
    let values = json!({
        "currency": ["CAD", "AUD", "JPY", "CNY"], "budget": budgets, "timeZone": ["Asia/Tokyo"],
        "perPurchaseMaxCents": [5999], "perPurchaseMinCents": [1, 2], "askAboveCents": [1, null],
        "categories": lists(Category::ALL.iter().map(AsRef::as_ref).collect()),
        "merchants": lists(vec!["a", "and", "or"]),
        "velocity": [
            {"windowHours": 1, "maxPurchases": 1}, {"windowHours": 24, "maxPurchases": 1},
            {"windowHours": 1, "maxPurchases": 2}, {"windowHours": 1, "maxAmountCents": 1},
            {"windowHours": 1, "maxPurchases": 1, "maxAmountCents": 1},
        ],
        "askWindowMinutes": [0, 1, 61, 120, 1440, 2880], "maxPurchases": [1, 2],
        "rails": [["razorpay"], ["x402"], ["paypal", "x402"]], "tools": [["a"], ["a", "b"]],
        "maxQuantity": [4], "priceTolerancePercent": [49],
        "expiresAt": [
            "2027-01-31T12:00:00Z", "2027-01-31T12:00:01Z", "2027-01-31T12:00:00.5Z",
            "2027-01-31T12:00:00+00:30", "2027-01-31T12:00:00-00:30", "2028-01-31T12:00:00Z",
        ],
    });
    let changes: Vec<_> = (values.as_object().unwrap().iter())
        .flat_map(|(field, values)| values.as_array().unwrap().iter().map(move |v| (field, v)))
        .collect();
    let mut seen = HashMap::new();
    for (index, (first, a)) in changes.iter().enumerate() {
        for (second, b) in &changes[index..] {
            let mut fields = json!({"askAboveCents": 2500});
            (fields[*first], fields[*second]) = ((*a).clone(), (*b).clone());
            let mut policy = policy(fields).unwrap();
            let text = readback(&policy);
            // With no threshold, the window enforces nothing.
            if policy.ask_above_cents.is_none() {
                policy.ask_window_minutes = 0;
            }
            assert_eq!(*seen.entry(text).or_insert_with(|| policy.clone()), policy);
        }
    }
    assert!(seen.len() > 3_000, "{}", seen.len());
}
