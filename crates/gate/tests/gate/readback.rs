//! People sign these words. If one of these texts must change, so must `READBACK_VERSION`.

use std::collections::HashMap;

use procura_gate::{Category, readback};
use serde_json::json;

use crate::case::policy;

#[test]
fn the_defaults() {
    assert_eq!(
        readback(&policy(json!({})).unwrap()),
        "Your agent may buy goods of any category.
Your agent may spend up to $60.00 a month, starting afresh on the 1st (UTC time).
No single purchase may cost more than $60.00, with tax and shipping.
It need not ask you because of a purchase's size.
It must ask you before buying more than 5 of one item, or paying more than 50% above the market price.
It must ask you when shipping and fees are over both $20.00 and 50% of the goods' price.
It pays only through PayPal, and must ask you when no wallet is saved.
It may never buy a listing that screening has flagged.
This mandate lasts until you revoke it."
    );
}

#[test]
fn every_field_of_version_1() {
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
Each purchase must cost between €2.00 and €90.00, with tax and shipping.
It may buy only groceries and pet supplies.
It may never buy alcohol or gift cards.
It must ask you, once, about an item whose listing does not show what it is.
It may buy only from a, b and c.
It may never buy from d.
That holds for any shop that has or had such a name, and it must ask you about a name that includes one.
It must ask you before spending more than €25.00.
What it buys from one seller within 2 hours without asking counts together.
It may make at most 1 purchase in any 2 days.
It may spend at most €50.00 in any 2 days.
It may make at most 9 purchases in all.
It must ask you before buying more than 2 of one item, or paying more than 10% above the market price.
It must ask you when shipping and fees are over both €20.00 and 10% of the goods' price.
It pays only through PayPal or HTTP 402, and must ask you when no wallet is saved.
It may never buy a listing that screening has flagged.
It may pay only for these tool calls: weather.lookup.
For a tool call, it must ask you before paying anyone whom this mandate does not name.
This mandate ends on 31 January 2027 at 23:59 (UTC+01:00)."
    );
}

#[test]
fn every_field_of_version_2() {
    let fields = json!({
        "budget": {"amountCents": 30_000, "period": "quarter"}, "timeZone": "Europe/Paris",
        "categories": {"allow": ["groceries", "spices", "beverages"]},
        "goods": {"allow": ["batteries"], "deny": ["nuts"]},
        "merchants": {
            "allow": ["staples-0908adf4", "costco-1234abcd"], "deny": ["amazon"], "otherwise": "ask",
            "askWhenNew": true, "names": {"staples-0908adf4": "Staples", "amazon": "Amazon"},
        },
        "limits": [
            {"amountCents": 1000, "maxPurchases": 1, "per": "hour"},
            {"amountCents": 2000, "per": "quarter", "goods": ["treats"], "then": "ask"},
            {"amountCents": 0, "per": "purchase", "categories": ["electronics"], "then": "ask"},
            {"amountCents": 0, "per": "purchase", "charge": "shipping"},
            {"amountCents": 900, "per": "item", "merchants": ["staples-0908adf4"]},
            {"maxPurchases": 2, "per": "once", "eachMerchant": true, "then": "ask"},
        ],
        "schedule": {
            "days": ["sun", "sat"], "from": "09:00", "until": "24:00",
            "except": [{"from": "2027-08-01", "until": "2027-08-14"}, {"from": "2027-12-25", "until": "2027-12-25"}],
        },
        "startsAt": "2027-02-01T00:00:00+01:00", "preferences": ["Organic where possible"],
    });
    assert_eq!(
        readback(&policy(fields).unwrap()),
        "Your agent may spend up to $300.00 a quarter, starting afresh on 1 January, April, July and October (Europe/Paris time).
It may spend at most $10.00 an hour, starting afresh on the hour (Europe/Paris time).
It may make at most 1 purchase an hour, starting afresh on the hour (Europe/Paris time).
It must ask you before spending more than $20.00 a quarter on “treats”.
It must ask you before spending anything on electronics.
It may spend nothing on shipping.
It may spend at most $9.00 for one item at “Staples”.
It must ask you before making more than 2 purchases in total at each seller.
No single purchase may cost more than $300.00, with tax and shipping.
It may buy only groceries (food, spices and soft drinks) and “batteries”.
It may never buy “nuts”.
It must ask you, once, about an item whose listing does not show what it is.
Goods in quotation marks are matched on a listing's words. That is not a check of ingredients or allergens.
It may buy from “Staples” and costco, and must ask you about any other seller.
It must ask you before its first purchase from any other seller.
It may never buy from “Amazon”.
That holds for any shop that has or had such a name, and it must ask you about a name that includes one.
It must ask you before buying more than 5 of one item for over $20.00 together, or paying more than 50% above the market price.
It must ask you when shipping and fees are over both $20.00 and 50% of the goods' price.
It pays only through PayPal, and must ask you when no wallet is saved.
It may never buy a listing that screening has flagged.
It may buy only on Saturdays and Sundays, from 09:00 until midnight (Europe/Paris time).
It may buy nothing from 1 August 2027 to 14 August 2027 or on 25 December 2027 (Europe/Paris time).
This mandate starts on 1 February 2027 at 00:00 (UTC+01:00).
This mandate lasts until you revoke it."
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
No single purchase may cost more than USDC 0.000001, with tax and shipping.
It may not buy goods of any category.
It may not buy from any seller.
It must ask you before every purchase.
It must ask you before buying more than 5 of one item, or paying more than 50% above the market price.
It must ask you when shipping and fees are over both USDC 20.00 and 50% of the goods' price.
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
    let budgets = ["hour", "day", "week", "fortnight", "month", "quarter", "year"]
        .map(|p| json!({"amountCents": 6001, "period": p}));
    let limits = [
        json!({}),
        json!({"amountCents": 0}),
        json!({"amountCents": 2}),
        json!({"maxPurchases": 3}),
        json!({"per": "item"}),
        json!({"per": "purchase"}),
        json!({"per": "week"}),
        json!({"per": "once"}),
        json!({"then": "ask"}),
        json!({"charge": "tax"}),
        json!({"charge": "shipping"}),
        json!({"categories": ["toys"]}),
        json!({"goods": ["toys"]}),
        json!({"eachMerchant": true}),
        json!({"merchants": ["a"]}),
        json!({"merchants": ["a", "b"]}),
        json!({"merchants": ["a", "b"], "eachMerchant": true}),
    ]
    .map(|fields| {
        let mut limit = json!({"amountCents": 1, "per": "day"});
        limit.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        [limit]
    });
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
        "limits": limits, "goods": [{"allow": ["toys"]}, {"deny": ["toys"]}, {"deny": ["tea"]}],
        "schedule": [
            {"days": ["mon"]}, {"days": ["mon", "tue"]}, {"from": "09:00"}, {"until": "09:00"},
            {"from": "09:00", "until": "17:00"}, {"from": "17:00", "until": "09:00"},
            {"except": [{"from": "2027-01-01", "until": "2027-01-01"}]},
            {"except": [{"from": "2027-01-01", "until": "2027-01-02"}]},
        ],
        "startsAt": ["2027-01-01T00:00:00Z"], "quantityAboveCents": [1],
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
            // An empty list adds nothing to the allowed goods.
            if policy.goods.allow.is_some() {
                policy.categories.allow.get_or_insert_default();
            }
            // With no threshold, the window enforces nothing.
            if policy.ask_above_cents.is_none() {
                policy.ask_window_minutes = 0;
            }
            assert_eq!(*seen.entry(text).or_insert_with(|| policy.clone()), policy);
        }
    }
    assert!(seen.len() > 3_000, "{}", seen.len());
}
