use procura_gate::*;
use serde_json::{Value, json};

use crate::case::{Case, policy};

const PAYEE: &str = "0x209693Bc6afc0C5328bA36FaF03C514EF312287C";

/// The rules that object to one USDC for these calls, each as `rule result`.
fn objections(fields: &Value, call: PaidCall, calls: &[&str]) -> String {
    let mut all = json!({
        "currency": "USDC", "budget": {"amountCents": 1_000_000, "period": "day"},
        "tools": ["a", "b.c"], "merchants": {"allow": [PAYEE]},
    });
    all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let cart =
        Cart::of_tool_calls(PAYEE, calls.iter().copied(), Money::new(1_000_000, Currency::USDC));
    let facts = Facts {
        rail: Rail::X402,
        paid_call: Some(call),
        listings: Vec::new(),
        ..Case::new().facts
    };
    let outcomes = Case { policy: policy(all).unwrap(), cart, facts }.decide().outcomes;
    let objecting = outcomes.iter().filter(|it| Verdict::from(it.result) != Verdict::Allow);
    let named = objecting.map(|it| format!("{} {}", it.rule.as_ref(), it.result.as_ref()));
    named.collect::<Vec<_>>().join(", ")
}

#[test]
#[rustfmt::skip]
fn a_call_that_procura_pays() {
    for (fields, calls, expected) in [
        (json!({}), &["a"][..], ""),
        (json!({}), &["b.c", "a", "a"], ""),
        (json!({"categories": {"allow": ["groceries"]}}), &["a"], ""),
        (json!({}), &["a", "b"], "category_allowed block"),
        (json!({}), &["A"], "category_allowed block"),
        (json!({}), &[], "category_allowed block"),
        (json!({"tools": null}), &["a"], "category_allowed block"),
        (json!({"merchants": {"allow": null}}), &["a"], "seller_allowed ask"),
        (json!({"merchants": {"allow": ["other"]}}), &["a"], "seller_allowed ask"),
        (json!({"merchants": {"allow": [PAYEE], "deny": [PAYEE]}}), &["a"], "seller_allowed block"),
        (json!({"merchants": {"deny": [PAYEE.to_lowercase()]}}), &["a"], "seller_allowed block"),
        (json!({"merchants": {"allow": null}, "rails": ["paypal"]}), &["a"], "seller_allowed block"),
        (json!({"currency": "USD"}), &["a"], "cart_valid block"),
        (json!({"perPurchaseMaxCents": 999_999}), &["a"], "per_purchase_max block"),
        (json!({"askAboveCents": 999_999}), &["a"], "ask_threshold ask"),
    ] {
        assert_eq!(objections(&fields, PaidCall::FromWallet, calls), expected, "{fields} {calls:?}");
    }
}

#[test]
fn a_call_that_was_paid_elsewhere_always_asks_and_keeps_to_a_list_of_payees() {
    for (allow, expected) in [
        (json!([PAYEE]), "wallet_linked ask"),
        (json!(null), "seller_allowed ask, wallet_linked ask"),
        (json!(["api.example.com"]), "seller_allowed block, wallet_linked ask"),
    ] {
        let fields = json!({"merchants": {"allow": allow}});
        assert_eq!(objections(&fields, PaidCall::Elsewhere, &["a"]), expected);
    }
}
