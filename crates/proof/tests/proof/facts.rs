//! Each fact that version 2 adds is worked out again, so that a forged one shows even when the
//! decision follows from it.

use procura_gate::{Category::*, *};
use procura_proof::{
    audit::{explain, verify},
    mandate::Confirmation,
    record::Event,
    trust::Kept,
};
use procura_testkit::History;
use serde_json::{Value, json};

use crate::{case::*, golden::india};

/// The place of the cart that is forged. It is held, and is the log's last record.
const LAST: usize = 9;

fn history() -> History {
    let mut log = History::default();
    log.zone = india("Asia/Kolkata").unwrap();
    let terms = policy(json!({
        "timeZone": "Asia/Kolkata", "schedule": {"from": "09:00"}, "merchants": {"askWhenNew": true},
        "limits": [
            {"amountCents": 1000, "per": "day", "categories": ["spices"], "then": "ask"},
            {"maxPurchases": 9, "per": "once", "eachMerchant": true},
            {"amountCents": 900, "per": "item"},
        ],
    }));
    log.sign("a", terms, Confirmation::Passkey);
    let paid = log.decide("a", Spices, 900);
    log.approve(&paid);
    log.pay(&paid);
    log.follow(&paid, refund(100));
    let released = log.decide("a", Spices, 50);
    log.follow(&released, release);
    let (sku, title) = ("X".to_owned(), "Lagavulin 16".to_owned());
    let listing = ListingFacts { sku: sku.clone(), unplaced: true, ..ListingFacts::default() };
    let item = CartItem { sku, title, category: Spices, unit_price_cents: 300, quantity: 1 };
    let tax = Adjustment { kind: AdjustmentKind::Tax, amount_cents: 30 };
    let seller = Seller { slug: "other".into(), name: "Other".into() };
    let cart = Cart::new(seller, Currency::USD, vec![item], vec![tax]);
    log.decide_cart("a", cart, |facts| facts.listings.push(listing));
    log
}

/// The check that fails with a zone database, and without one.
fn outcomes(pointer: &str, value: Value) -> [String; 2] {
    let mut log = history();
    let Event::Decision(decided) = &mut log.records[LAST].event else { panic!() };
    let (mut facts, (parent, name)) = (json!(decided.facts), pointer.rsplit_once('/').unwrap());
    facts.pointer_mut(parent).unwrap()[name] = value;
    decided.facts = serde_json::from_value(facts).unwrap();
    Decision { verdict: decided.verdict, findings: decided.findings } =
        decide(&decided.policy, &decided.cart, &decided.facts);
    let (bundle, trust) = (log.issuer.seal(&log.records).unwrap(), log.issuer.trust());
    [india, |_: &str| None].map(|zones| {
        let report = verify(bundle.streams(), &trust, &Kept::default(), zones);
        match report.failure {
            Some(failure) if failure.seq == Some(LAST as u64) => failure.check.id().into(),
            Some(failure) => failure.headline(),
            None if report.tally.unchecked_periods > 0 => "unproven".into(),
            None => "valid".into(),
        }
    })
}

#[test]
fn each_forged_fact_fails_its_check_or_is_reported_as_unproven() {
    let (usage, period) = (["replay.usage"; 2], ["time.period"; 2]);
    let today = json!({"start": "2027-01-14T18:30:00Z", "end": "2027-01-15T18:30:00Z"});
    for (pointer, value, expected) in [
        ("/limits/0/usedCents", json!(800), ["valid", "unproven"]),
        ("/limits/0/usedCents", json!(799), usage),
        ("/limits/0/purchases", json!(2), usage),
        ("/limits/1/purchases", json!(1), usage),
        ("/limits/2/usedCents", json!(1), usage),
        ("/limits", json!([]), usage),
        ("/limits/0/period", Value::Null, period),
        ("/limits/1/period", today.clone(), period),
        ("/limits/2/period", today, period),
        ("/limits/0/period/end", json!("2027-01-15T12:00:00Z"), period),
        ("/limits/0/period/start", json!("2027-01-15T12:00:05Z"), ["time.period", "replay.usage"]),
        ("/limits/0/period/start", json!("2027-01-15T00:00:00Z"), ["time.period", "unproven"]),
        ("/localTime", Value::Null, period),
        ("/localTime", json!("2027-01-16T17:30:09"), period),
        ("/localTime", json!("2027-01-15T12:00:09"), ["time.period", "unproven"]),
        ("/sellerIsNew", json!(false), usage),
        ("/listings/0/approvedBefore", json!(true), usage),
    ] {
        assert_eq!(outcomes(pointer, value.clone()), expected, "{pointer}: {value}");
    }
}

#[test]
fn a_forged_code_or_figure_fails_the_replay() {
    let mut case = Case::new();
    case.set(ALLOWED, "/outcomes/6/figures/leftCents", 5_999);
    assert_eq!(case.outcome(), "replay.decision fails at record 3");
    let mut case = Case::new();
    case.set(BLOCKED, "/outcomes/2/code", "not_allowed");
    assert_eq!(case.outcome(), "replay.decision fails at record 6");
}

#[test]
fn explain_words_the_findings_and_the_charges() {
    let log = history();
    let records = log.issuer.seal(&log.records).unwrap().records;
    let story = explain(|| Ok(records.as_bytes()), LAST as u64).unwrap().join("\n");
    for words in [
        "1 × Lagavulin 16; tax $0.30, at $3.30.",
        "The listing does not show what Lagavulin 16 is, and the mandate forbids electronics.",
        "Nothing has been bought from Other under this mandate yet.",
        "$3.30 on spices is more than the $2.00 left today, of $10.00.",
    ] {
        assert!(story.contains(words), "{story}\nlacks {words}");
    }
}
