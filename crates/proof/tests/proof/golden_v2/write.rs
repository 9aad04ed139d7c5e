//! Writes the golden log of version 2.

use std::fs;

use jiff::SignedDuration;
use procura_gate::{AdjustmentKind::*, Category::*, *};
use procura_proof::{bundle::FILES, mandate::Confirmation, record::Event};
use procura_testkit::{Bought, History, Passkey};
use serde_json::{Value, json};

use super::path;
use crate::{
    case::{refund, release},
    golden::india,
};

/// Changes a cart of two jars of turmeric at $5.00, or its facts.
type Change = fn(&mut Cart, &mut Facts);

const SAME: Change = |_, _| {};

#[test]
#[ignore = "rewrites tests/golden/v2, which is allowed only until version 2 is released"]
fn write_the_golden_log() {
    let mut log = History::default();
    log.zone = india("Asia/Kolkata").unwrap();
    for (number, (fields, changes)) in single_carts().into_iter().enumerate() {
        let id = format!("mandate-{number}");
        sign(&mut log, &id, fields);
        changes.into_iter().for_each(|change| drop(decide(&mut log, &id, change)));
    }
    stopped(&mut log);
    counted(&mut log);
    tree(&mut log);

    let mut bundle = log.issuer.seal(&log.records).unwrap();
    fs::create_dir_all(path("written")).unwrap();
    for file in FILES {
        let text = bundle.file(file).unwrap();
        if !text.is_empty() {
            fs::write(path("written").join(file), text).unwrap();
        }
    }
    let trust = serde_json::to_string_pretty(&log.issuer.trust()).unwrap();
    fs::write(path("written.trust.json"), trust + "\n").unwrap();
}

fn sign(log: &mut History, id: &str, fields: Value) {
    log.sign(id, policy(fields), Confirmation::Passkey);
}

fn policy(fields: Value) -> Policy {
    let mut policy = json!({
        "version": 2, "currency": "USD", "timeZone": "Asia/Kolkata",
        "budget": {"amountCents": 60_000, "period": "month"},
    });
    policy.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(policy).unwrap()
}

fn decide(log: &mut History, id: &str, change: Change) -> Bought {
    let seller = Seller { slug: "ravi-0908adf4".into(), name: "Ravi".into() };
    let mut cart = Cart::new(seller, Currency::USD, Vec::new(), Vec::new());
    let mut own = Facts::new(log.now, Rail::Paypal, Vec::new());
    add(&mut cart, &mut own, ("Turmeric", Spices), 500, 2);
    change(&mut cart, &mut own);
    let cart = Cart::new(cart.seller, cart.currency, cart.items, cart.adjustments);
    log.decide_cart(id, cart, |facts| {
        let Facts { status, period, local_time, limits, .. } = facts.clone();
        *facts = Facts { status, period, local_time, limits, ..own };
    })
}

fn add(cart: &mut Cart, facts: &mut Facts, kind: (&str, Category), cents: i64, quantity: u32) {
    let (sku, title, category) = (kind.0.to_uppercase(), kind.0.to_owned(), kind.1);
    facts.listings.push(ListingFacts { sku: sku.clone(), ..ListingFacts::default() });
    cart.items.push(CartItem { sku, title, category, unit_price_cents: cents, quantity });
}

fn adjust(cart: &mut Cart, adjustments: &[(AdjustmentKind, i64)]) {
    let adjustment = |&(kind, amount_cents)| Adjustment { kind, amount_cents };
    cart.adjustments.extend(adjustments.iter().map(adjustment));
}

fn call(cart: &mut Cart, facts: &mut Facts, payee: &str, tool: &str, how: PaidCall) {
    *cart = Cart::of_tool_calls(payee, [tool].into_iter(), Money::new(100, Currency::USD));
    (facts.rail, facts.paid_call, facts.listings) = (Rail::X402, Some(how), Vec::new());
}

fn budget(period: &str) -> Value {
    json!({"amountCents": 60_000, "period": period})
}

/// The log starts on a Friday at 17:30, in India.
#[rustfmt::skip]
fn single_carts() -> Vec<(Value, Vec<Change>)> {
    use PaidCall::*;
    vec![
        (json!({}), vec![
            SAME,
            |_, f| f.seller_known = false,
            |_, f| f.unknown_lines = vec![2],
            |c, _| c.currency = Currency::EUR,
            |c, _| adjust(c, &[(Discount, -1000)]),
            |c, _| adjust(c, &[(Tax, 83), (Shipping, 499), (Discount, -100), (Fee, 25)]),
            |_, f| f.listings[0].stock = Some(1),
            |_, f| f.listings[0].flagged = true,
            |_, f| f.listings[0].market_median_cents = Some(334),
            |_, f| f.listings[0].market_median_cents = Some(333),
            |c, _| adjust(c, &[(Shipping, 1900), (Fee, 100)]),
            |c, _| adjust(c, &[(Shipping, 1900), (Fee, 101)]),
            |_, f| f.listings[0].likelier_category = Some(Toys),
            |_, f| f.wallet_linked = false,
            |_, f| f.rail = Rail::Razorpay,
            |_, f| f.intent = Intent::NeedsHuman,
            |c, f| add(c, f, ("Melon", Groceries), 250, 8),
            |c, f| add(c, f, ("Melon", Groceries), 251, 8),
            |c, f| add(c, f, ("Gold", Other), 60_000, 1),
        ]),
        (json!({"version": 1, "categories": {"deny": ["alcohol"]}, "merchants": {"deny": ["amazon"]}}), vec![
            |c, f| add(c, f, ("Wine", Alcohol), 900, 1),
            |_, f| f.listings[0].likelier_category = Some(Alcohol),
            |_, f| f.listings[0].unplaced = true,
            |c, _| c.seller.name = "The AMAZON".into(),
            |c, _| c.seller.name = "Amazon Fresh".into(),
            |c, _| c.seller.name = "Amazonia".into(),
            |_, f| f.seller_aliases = vec!["Amazon's".into()],
        ]),
        (json!({
            "budget": budget("hour"), "categories": {"allow": ["groceries", "spices", "beverages"]},
            "goods": {"allow": ["batteries"], "deny": ["energy drinks", "nuts"]}, "preferences": ["Organic"],
        }), vec![
            |c, f| add(c, f, ("AA battery", Electronics), 100, 1),
            |c, f| add(c, f, ("Battery Park gin", Alcohol), 100, 1),
            |c, f| add(c, f, ("Mixed nut bar", Groceries), 100, 1),
            |c, f| add(c, f, ("Coconut", Groceries), 100, 1),
            |_, f| f.listings[0].goods = [("nut".into(), GoodsMatch::Has)].into(),
            |c, f| { add(c, f, ("Nut-free bar", Groceries), 100, 1); f.listings[1].goods = [("nuts".into(), GoodsMatch::Not)].into() },
            |c, f| { add(c, f, ("Duracell", Electronics), 100, 1); f.listings[1].goods = [("batteries".into(), GoodsMatch::Is)].into() },
        ]),
        (json!({"budget": budget("day"), "categories": {"allow": []}, "merchants": {"allow": []}, "askAboveCents": 0, "rails": ["paypal", "razorpay", "x402"]}), vec![SAME]),
        (json!({"budget": budget("week"), "categories": {"allow": Category::ALL.iter().skip(1).collect::<Vec<_>>()}, "merchants": {"allow": [], "otherwise": "ask"}, "perPurchaseMinCents": 1001}), vec![SAME]),
        (json!({"budget": budget("fortnight"), "merchants": {"allow": ["ravi-ffff0000", "volt-77aa01bc"], "names": {"ravi-ffff0000": "Ravi"}, "otherwise": "ask", "askWhenNew": true}}), vec![SAME]),
        (json!({"budget": budget("quarter"), "askAboveCents": 1500, "maxPurchases": 2, "maxQuantity": 2, "expiresAt": "2027-06-30T23:59:59+05:30"}), vec![SAME; 3]),
        (json!({"budget": budget("year"), "velocity": {"windowHours": 24, "maxPurchases": 1}, "expiresAt": "2027-06-30T23:59:00Z"}), vec![SAME; 2]),
        (json!({"budget": budget("once"), "velocity": {"windowHours": 48, "maxAmountCents": 1999}}), vec![SAME; 2]),
        (json!({"expiresAt": "2027-01-15T12:00:00Z"}), vec![SAME]),
        (json!({"startsAt": "2027-02-01T00:00:00+05:30"}), vec![SAME]),
        (json!({"schedule": {"except": [{"from": "2027-01-01", "until": "2027-01-01"}, {"from": "2027-01-10", "until": "2027-01-15"}]}}), vec![SAME]),
        (json!({"schedule": {"days": ["mon", "tue", "wed", "thu", "sat", "sun"]}}), vec![SAME]),
        (json!({"schedule": {"until": "17:30"}}), vec![SAME]),
        (json!({"schedule": {"days": ["fri"], "from": "17:30", "until": "02:00"}}), vec![SAME]),
        (json!({"rails": ["x402"], "tools": ["weather.lookup"], "merchants": {"allow": ["0xaa"], "deny": ["0xbb"]}}), vec![
            |c, f| call(c, f, "0xaa", "weather.lookup", FromWallet),
            |c, f| call(c, f, "0xbb", "stocks.quote", FromWallet),
            |c, f| call(c, f, "0xcc", "weather.lookup", FromWallet),
            |c, f| call(c, f, "0xcc", "weather.lookup", Elsewhere),
        ]),
        (json!({"limits": [
            {"amountCents": 0, "per": "purchase", "categories": ["electronics"], "then": "ask"},
            {"amountCents": 0, "per": "purchase", "charge": "shipping"},
            {"amountCents": 50, "per": "purchase", "charge": "tax", "categories": ["toys"], "then": "ask"},
            {"amountCents": 900, "per": "item", "goods": ["mezcal"]},
            {"amountCents": 999, "per": "week", "merchants": ["volt"]},
            {"amountCents": 9000, "per": "month", "merchants": ["volt", "ravi"]},
            {"maxPurchases": 1, "per": "once", "merchants": ["volt", "ravi"], "eachMerchant": true, "then": "ask"},
        ]}), vec![
            |c, f| add(c, f, ("Cable", Electronics), 1, 1),
            |c, _| adjust(c, &[(Shipping, 1)]),
            |c, f| { add(c, f, ("Kite", Toys), 500, 1); adjust(c, &[(Tax, 151)]) },
            |c, f| add(c, f, ("Vida Mezcal", Alcohol), 901, 1),
            |c, _| c.seller = Seller { slug: "volt-77aa01bc".into(), name: "Volt Outlet".into() },
        ]),
    ]
}

fn stopped(log: &mut History) {
    sign(log, "stopped", json!({}));
    for event in [Event::Pause, Event::Revocation { jws: None }] {
        log.log("stopped", event);
        decide(log, "stopped", SAME);
    }
}

/// Facts that follow from earlier records: an approval, a refund, a release, a revision that adds
/// limits, and a new period.
fn counted(log: &mut History) {
    let mut fields =
        json!({"categories": {"deny": ["alcohol"]}, "merchants": {"askWhenNew": true}});
    let mixed: Change = |cart, facts| {
        add(cart, facts, ("Kite", Toys), 700, 1);
        adjust(cart, &[(Tax, 141), (Shipping, 300)]);
        facts.listings[1].unplaced = true;
    };
    sign(log, "counted", fields.clone());
    let paid = decide(log, "counted", mixed);
    log.approve(&paid);
    log.pay(&paid);
    fields["limits"] = json!([
        {"amountCents": 2000, "per": "hour", "categories": ["toys"]},
        {"amountCents": 700, "per": "day", "charge": "shipping", "then": "ask"},
        {"maxPurchases": 3, "per": "fortnight", "eachMerchant": true},
    ]);
    sign(log, "counted", fields);
    let held = decide(log, "counted", mixed);
    decide(log, "counted", mixed);
    log.follow(&paid, refund(333));
    log.follow(&held, release);
    decide(log, "counted", mixed);
    log.now += SignedDuration::from_hours(1);
    decide(log, "counted", mixed);
    decide(log, "counted", mixed);
}

/// A budget with approvers, an allowance under it, and an agent's mandate that a second passkey revises.
fn tree(log: &mut History) {
    let [partner, teen, laptop] = [(); 3].map(|()| Passkey::es256());
    let [owner_key, partner_key, teen_key, laptop_key] =
        [&log.passkey, &partner, &teen, &laptop].map(|it| it.public_key().id());
    let approvals = json!([
        {"aboveCents": 1500, "need": 1, "approvers": [[partner_key]]},
        {"aboveCents": 5000, "need": 2, "approvers": [[owner_key], [partner_key], [teen_key, laptop_key]]},
        {"aboveCents": 9000, "need": 2, "approvers": [[partner_key], [teen_key, laptop_key]]},
        {"aboveCents": 30_000, "need": 3, "approvers": [[owner_key], [partner_key], [teen_key]]},
    ]);
    sign(log, "family", json!({"holder": [owner_key], "approvals": approvals}));
    let (held_by, no_toys) = (json!([teen_key, laptop_key]), json!({"deny": ["toys"]}));
    sign(log, "allowance", json!({"parent": "family", "holder": held_by, "categories": no_toys}));
    let mut snacks = json!({"parent": "allowance", "signers": held_by});
    log.sign_as(&teen, "snacks", policy(snacks.clone()));

    let paid = decide(log, "snacks", SAME);
    log.pay(&paid);
    decide(log, "snacks", |cart, facts| add(cart, facts, ("Kite", Toys), 100, 1));
    let asked = decide(log, "snacks", SAME);
    log.approve_as(&partner, &asked);
    log.pay(&asked);
    log.follow(&paid, refund(333));

    snacks["approvals"] = json!([{"aboveCents": 0, "need": 1, "approvers": [held_by]}]);
    log.sign_as(&laptop, "snacks", policy(snacks));
    // The owner stands in for the teenager, who is one of only two approvers at this amount.
    let large = decide(log, "snacks", |cart, facts| add(cart, facts, ("Saffron", Spices), 9000, 1));
    log.approve_partly(&teen, &large);
    log.approve_partly(&partner, &large);
    let owner = std::mem::replace(&mut log.passkey, laptop);
    log.approve_as(&owner, &large);
    log.log("family", Event::Pause);
    log.follow(&large, release);
    decide(log, "snacks", SAME);
}
