use procura_gate::{MAX_AMOUNT_CENTS, Rail};
use serde_json::json;

use crate::case::policy;

#[test]
fn the_signed_form_spells_out_every_default() {
    let spelled = json!({
        "version": 1, "currency": "USD", "budget": {"amountCents": 6000, "period": "month"},
        "timeZone": "UTC", "perPurchaseMaxCents": 6000, "perPurchaseMinCents": null,
        "askAboveCents": null, "askWindowMinutes": 60,
        "categories": {"allow": null, "deny": []}, "merchants": {"allow": null, "deny": []},
        "velocity": null, "maxPurchases": null, "rails": ["paypal"], "tools": null,
        "maxQuantity": 5, "priceTolerancePercent": 50, "expiresAt": null,
    });
    assert_eq!(json!(policy(json!({})).unwrap()), spelled);
    assert_eq!(json!(policy(spelled.clone()).unwrap()), spelled);
}

#[test]
fn the_default_rail_is_the_currencys() {
    for (code, rail) in [("EUR", Rail::Paypal), ("INR", Rail::Razorpay), ("USDC", Rail::X402)] {
        assert_eq!(policy(json!({"currency": code})).unwrap().rails, [rail]);
    }
}

#[test]
fn what_is_unknown_or_out_of_range_is_refused() {
    #[rustfmt::skip]
    let cases = [
        (json!({"maxPrice": 1}), "unknown field `maxPrice`"),
        (json!({"budget": {"amountCents": 1, "period": "day", "roll": true}}), "unknown field `roll`"),
        (json!({"categories": {"never": []}}), "unknown field `never`"),
        (json!({"velocity": {"windowHours": 1, "max": 1}}), "unknown field `max`"),
        (json!({"categories": {"deny": ["weapons"]}}), "unknown variant `weapons`"),
        (json!({"rails": ["cash"]}), "unknown variant `cash`"),
        (json!({"currency": "BTC"}), "unknown currency"),
        (json!({"askAboveCents": 1.5}), "invalid type"),
        (json!({"version": 2}), "version must be 1"),
        (json!({"budget": {"amountCents": 0, "period": "day"}}), "budget.amountCents must be at least $0.01"),
        (json!({"perPurchaseMaxCents": MAX_AMOUNT_CENTS + 1}), "perPurchaseMaxCents must be at most"),
        (json!({"perPurchaseMinCents": 6001}), "perPurchaseMinCents must not be above"),
        (json!({"askAboveCents": -1}), "askAboveCents must be at least $0.00"),
        (json!({"askWindowMinutes": 527_041}), "askWindowMinutes must be from 0 to 527040"),
        (json!({"velocity": {"windowHours": 0, "maxPurchases": 1}}), "velocity.windowHours must be from 1"),
        (json!({"velocity": {"windowHours": 1}}), "velocity needs"),
        (json!({"maxPurchases": 0}), "maxPurchases must be from 1"),
        (json!({"maxQuantity": 0}), "maxQuantity must be from 1"),
        (json!({"rails": []}), "rails must name"),
        (json!({"timeZone": "UTC time).\nIt may"}), "timeZone must be"),
        (json!({"merchants": {"allow": ["a and b"]}}), "merchants.allow must hold"),
        (json!({"merchants": {"deny": vec!["a"; 101]}}), "merchants.deny may hold 100"),
        (json!({"tools": [""]}), "tools must hold"),
        (json!({"expiresAt": "2027-01-31T23:59:59"}), "expected an RFC 3339 time"),
    ];
    for (fields, expected) in cases {
        let refusal = policy(fields).unwrap_err().to_string();
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}
