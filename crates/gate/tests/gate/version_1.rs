//! A version 1 policy means what it did in `procura-v1`, but for two faults that are mended.

use std::{cell::RefCell, collections::BTreeSet};

use procura_gate::{Category::*, *};
use procura_v1 as v1;
use proptest::{collection::vec, option::weighted, prelude::*, sample::select};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::case::{Case, seeded};

fn converted<T: DeserializeOwned>(value: &impl Serialize) -> T {
    serde_json::from_value(json!(value)).unwrap()
}

/// Some of its fields are out of range.
fn written() -> impl Strategy<Value = Value> {
    let values = json!({
        "version": [1, null, 0], "currency": ["USD", "EUR", "USDC", "BTC"],
        "budget": [{"amountCents": 1000, "period": "week"}, {"amountCents": 0, "period": "once"}],
        "timeZone": ["Asia/Tokyo", "a b"], "perPurchaseMaxCents": [999, 1000, null],
        "perPurchaseMinCents": [0, 1001], "askAboveCents": [0, 1000, 1500, -1],
        "askWindowMinutes": [0, 90], "maxPurchases": [1, 3, 0],
        "categories": [{}, {"allow": []}, {"allow": ["toys", "spices", "toys"]}, {"deny": ["toys"]}],
        "merchants": [
            {}, {"allow": ["volt", "ravi"]}, {"allow": ["volt"]}, {"deny": ["ravi"]}, {"deny": ["volt"]},
            {"allow": ["0xAbC"], "deny": ["0xDEF"]}, {"deny": ["Ravi"]},
        ],
        "velocity": [{"windowHours": 1, "maxPurchases": 2}, {"windowHours": 2, "maxAmountCents": 1500}, {"windowHours": 1}],
        "rails": [["x402", "paypal"], ["x402"], []], "tools": [[], ["TURMERIC"], ["a b"]],
        "maxQuantity": [1, 2, 9], "priceTolerancePercent": [0, 25],
        "expiresAt": ["2027-01-15T12:00:00Z", "2027-01-15T17:29:59+05:30", "2028-01-01T00:00:00.500-01:00"],
    });
    let fields = values.as_object().unwrap().iter();
    let changes = fields.flat_map(|(field, values)| {
        values.as_array().unwrap().iter().map(|value| (field.clone(), value.clone()))
    });
    vec(select(Vec::from_iter(changes)), 0..5).prop_map(|changes| {
        let mut policy =
            json!({"currency": "USD", "budget": {"amountCents": 6000, "period": "day"}});
        policy.as_object_mut().unwrap().extend(changes);
        policy
    })
}

fn read(written: &Value) -> Option<(Policy, v1::Policy)> {
    let new = serde_json::from_value::<Policy>(written.clone()).ok();
    let old = serde_json::from_value::<v1::Policy>(written.clone()).ok();
    assert_eq!(new.is_some(), old.is_some(), "{written}");
    new.zip(old)
}

#[test]
fn it_is_read_written_and_narrowed_alike() {
    let narrower = RefCell::new(BTreeSet::new());
    let property = |(own, open): (Value, Value)| {
        let Some(((own, old_own), (open, old_open))) = read(&own).zip(read(&open)) else {
            return Ok(());
        };
        // The same bytes have the same hash.
        let text = serde_json::to_string(&own).unwrap();
        prop_assert_eq!(text, serde_json::to_string(&old_own).unwrap());
        prop_assert_eq!(converted::<v1::Policy>(&own.normal_form()).version, 1);
        prop_assert_eq!(own.looser_field(&open), old_own.looser_field(&old_open));
        narrower.borrow_mut().insert(own.looser_field(&open));
        Ok(())
    };
    seeded(6_000).run(&(written(), written()), property).unwrap();
    assert!(narrower.borrow().len() > 15 && narrower.borrow().contains(&None), "{narrower:?}");
}

prop_compose! {
    fn situation()(
        lines in vec((select(&[Spices, Toys]), 1..500_i64, 1..7_u32), 0..3),
        median in weighted(0.5, 300..600_i64),
        likelier in weighted(0.2, select(&[Toys, Books])),
        stock in weighted(0.2, 0..4_u32),
        [flagged, no_wallet, paused] in [0..9, 0..9, 0..9],
        paid_call in weighted(0.2, select(&[PaidCall::FromWallet, PaidCall::Elsewhere])),
        (cents, purchases) in (select(&[0, 0, 500, 5000]), 0..3_u32),
    ) -> Case {
        let mut case = Case::new();
        for (index, (category, cents, quantity)) in lines.into_iter().enumerate() {
            case.add(&format!("Item {index}"), category, cents, quantity);
        }
        if paid_call.is_some() {
            let price = case.cart.total();
            case.cart = Cart::of_tool_calls("ravi", ["TURMERIC"].into_iter(), price);
        }
        let listing = case.turmeric();
        (listing.market_median_cents, listing.likelier_category) = (median, likelier);
        (listing.stock, listing.flagged) = (stock, flagged == 0);
        (case.facts.wallet_linked, case.facts.paid_call) = (no_wallet != 0, paid_call);
        case.facts.status = if paused == 0 { MandateStatus::Paused } else { MandateStatus::Active };
        case.facts.usage = Usage {
            spent_cents: cents,
            held_cents: 0,
            lifetime_purchases: purchases,
            window_purchases: purchases,
            window_cents: cents,
            unapproved_cents: cents,
        };
        case
    }
}

/// The results under version 1's rules, which know nothing of placing or of other names.
fn old_results(case: &Case) -> Vec<RuleResult> {
    let mut facts = Facts { seller_aliases: Vec::new(), ..case.facts.clone() };
    facts.listings.iter_mut().for_each(|listing| listing.unplaced = false);
    let old = v1::decide(&converted(&case.policy), &converted(&case.cart), &converted(&facts));
    old.outcomes.iter().map(|outcome| converted(&outcome.result)).collect()
}

#[test]
fn each_rule_gives_the_same_result_but_for_unplaced_items_and_banned_names() {
    let seen = RefCell::new(BTreeSet::new());
    let property = |(written, mut case, [unplaced, was_volt]): (Value, Case, [bool; 2])| {
        let Some((policy, _)) = read(&written) else { return Ok(()) };
        case.policy = policy;
        case.turmeric().unplaced = unplaced;
        case.facts.seller_aliases.extend(was_volt.then(|| "Volt".into()));
        for (new, old) in case.decide().outcomes.into_iter().zip(old_results(&case)) {
            let code = new.code.unwrap();
            let mended = match code.as_str() {
                "unplaced" => unplaced && !case.policy.categories.deny.is_empty(),
                "seller_denied" => was_volt && case.policy.merchants.deny == ["volt"],
                _ => false,
            };
            prop_assert!(
                new.result == old || (mended && old == RuleResult::Pass),
                "{code}: {old:?}"
            );
            seen.borrow_mut().insert((code, new.result == old));
        }
        Ok(())
    };
    seeded(6_000).run(&(written(), situation(), any::<[bool; 2]>()), property).unwrap();
    let seen = seen.into_inner();
    let changed = seen.iter().filter(|(_, same)| !same).map(|(code, _)| code);
    assert_eq!(Vec::from_iter(changed), ["seller_denied", "unplaced"]);
    assert!(seen.len() > 40, "{seen:?}");
}
