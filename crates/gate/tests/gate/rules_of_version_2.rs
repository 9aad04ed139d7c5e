//! The results and sentences of what version 2 adds. The cart is $10.00 of turmeric.

use procura_gate::{AdjustmentKind::*, Category::*, *};
use serde_json::{Value, json};

use crate::{case::Case, rules::check};

fn at(case: &mut Case, local_time: &str, schedule: Value) {
    case.under(json!({"schedule": schedule})).facts.local_time = local_time.parse().ok();
}

fn limited(case: &mut Case, limit: Value, used_cents: i64, purchases: u32) {
    case.under(json!({"limits": [limit]}));
    case.facts.limits = vec![LimitUsage { period: None, used_cents, purchases }];
}

fn goods(case: &mut Case, title: &str, category: Category, goods: Value) {
    case.under(json!({"categories": {"allow": ["spices"]}, "goods": goods}));
    case.add(title, category, 100, 1);
}

fn sellers(case: &mut Case, name: &str, merchants: Value) {
    case.under(json!({"merchants": merchants})).cart.seller.name = name.into();
}

#[test]
#[rustfmt::skip]
fn start_and_schedule() {
    const ACTIVE: &str = "pass: Active, with no end date";
    check(Rule::MandateActive, &[
        (|c| _ = c.under(json!({"startsAt": "2027-01-15T12:00:00Z"})), ACTIVE),
        (|c| _ = c.under(json!({"startsAt": "2027-01-15T12:01:00Z"})), "block: The mandate starts on 15 January 2027 at 12:01 (UTC) => Wait until it starts"),
        (|c| at(c, "2027-01-15T16:59:59.999", json!({"days": ["fri"], "until": "17:00"})), ACTIVE),
        (|c| at(c, "2027-01-15T17:00", json!({"until": "17:00"})), "block: The mandate allows purchases only from midnight until 17:00 (UTC time) => Wait for those hours"),
        (|c| at(c, "2027-01-15T01:00", json!({"from": "22:00", "until": "02:00"})), ACTIVE),
        (|c| at(c, "2027-01-15T12:00", json!({"days": ["sat", "sun"]})), "block: The mandate allows purchases only on Saturdays and Sundays (UTC time) => Wait for such a day"),
        (|c| at(c, "2027-01-15T23:59", json!({"except": [{"from": "2027-01-10", "until": "2027-01-15"}]})), "block: The mandate allows no purchase from 10 January 2027 to 15 January 2027 => Wait until that is over"),
        (|c| at(c, "unknown", json!({"days": ["fri"]})), "block: The mandate has a schedule, and the time on its clock is not known => Send the cart again"),
    ]);
}

#[test]
#[rustfmt::skip]
fn adjustments() {
    const UNSOUND: &str = "block: The cart's lines do not add up to a total that can be paid => Send a smaller cart of listed items";
    check(Rule::CartValid, &[
        (|c| c.adjust(Discount, -999), "pass: 2 items, listed by Ravi and in stock"),
        (|c| c.adjust(Discount, -1000), UNSOUND),
        (|c| c.adjust(Discount, 1), UNSOUND),
        (|c| c.adjust(Tax, -1), UNSOUND),
        (|c| { c.adjust(Fee, 1); c.cart.total_cents = 1000 }, UNSOUND),
    ]);
}

#[test]
#[rustfmt::skip]
fn goods_and_unplaced_items() {
    check(Rule::CategoryAllowed, &[
        (|c| goods(c, "Green Teas", Beverages, json!({"allow": ["tea"]})), "pass: The mandate allows these goods"),
        (|c| goods(c, "Cola", Beverages, json!({"allow": ["tea"]})), "block: The mandate allows only spices and “tea”, and Cola is not that => Leave out Cola, or change the mandate"),
        (|c| goods(c, "Hard Tea", Alcohol, json!({"allow": ["tea"]})), "block: The mandate allows only spices and “tea”, and Hard Tea is not that => Leave out Hard Tea, or change the mandate"),
        (|c| goods(c, "Nut mix", Spices, json!({"allow": ["nuts"], "deny": ["nuts"]})), "block: The mandate forbids “nuts”, which Nut mix is or has => Leave out Nut mix, or change the mandate"),
        (|c| goods(c, "Nutmeg", Spices, json!({"deny": ["nuts"]})), "pass: The mandate allows spices"),
        (|c| { goods(c, "Nut-free mix", Spices, json!({"deny": ["nuts"]})); c.facts.listings[1].goods.insert("nut".into(), GoodsMatch::Not); }, "pass: The mandate allows spices"),
        (|c| c.turmeric().unplaced = true, "pass: The mandate allows spices"),
        (|c| { c.policy.categories.deny = vec![Alcohol]; c.turmeric().unplaced = true }, "ask: The listing does not show what Turmeric is, and the mandate forbids alcohol => Approve it once, or leave out Turmeric"),
        (|c| { c.policy.categories.deny = vec![Alcohol]; c.turmeric().unplaced = true; c.turmeric().approved_before = true }, "pass: The mandate allows spices"),
    ]);
}

#[test]
#[rustfmt::skip]
fn sellers_by_name() {
    check(Rule::SellerAllowed, &[
        (|c| sellers(c, "AMAZON", json!({"deny": ["amazon"]})), "block: AMAZON is a seller that the mandate forbids => Buy from another seller, or change the mandate to allow AMAZON"),
        (|c| { sellers(c, "Nile", json!({"deny": ["x"], "names": {"x": "Amazon"}})); c.facts.seller_aliases = vec!["Amazon".into()] }, "block: Nile is a seller that the mandate forbids, under the name “Amazon” => Buy from another seller, or change the mandate to allow Nile"),
        (|c| sellers(c, "Amazon Fresh", json!({"deny": ["amazon-0908adf4"]})), "ask: Amazon Fresh may be amazon, which the mandate forbids => Buy from another seller"),
        (|c| sellers(c, "Amazonia", json!({"deny": ["amazon"]})), "pass: Amazonia and PayPal are allowed"),
        (|c| sellers(c, "Tea Shop", json!({"deny": ["shop-0908adf4"]})), "pass: Tea Shop and PayPal are allowed"),
        (|c| sellers(c, "Staples", json!({"allow": ["staples"], "names": {"staples": "Staples"}, "otherwise": "ask"})), "ask: Staples is not among the mandate's sellers => Buy from one of the mandate's sellers"),
        (|c| { sellers(c, "Ravi", json!({"askWhenNew": true})); c.facts.seller_is_new = true }, "ask: Nothing has been bought from Ravi under this mandate yet => Buy from a seller that was used before"),
    ]);
}

#[test]
#[rustfmt::skip]
fn limits() {
    check(Rule::PerPurchaseMax, &[
        (|c| limited(c, json!({"amountCents": 500, "per": "item"}), 0, 0), "pass: $10.00 is within the $60.00 limit for one purchase"),
        (|c| limited(c, json!({"amountCents": 499, "per": "item"}), 0, 0), "block: Turmeric costs $5.00, over the $4.99 limit for one item => Leave out Turmeric"),
        (|c| limited(c, json!({"amountCents": 0, "per": "purchase", "categories": ["spices"], "then": "ask"}), 0, 0), "ask: The mandate asks before spending anything on spices, and this cart has $10.00 of that => Send a cart with nothing on spices"),
        (|c| { limited(c, json!({"amountCents": 300, "per": "purchase", "charge": "shipping"}), 0, 0); c.adjust(Shipping, 301) }, "block: $3.01 on shipping is over the $3.00 limit for one purchase => Keep that part to $3.00 or less"),
        (|c| { limited(c, json!({"amountCents": 100, "per": "purchase", "goods": ["mezcal"]}), 0, 0); c.add("Vida Mezcal", Alcohol, 101, 1) }, "block: $1.01 on “mezcal” is over the $1.00 limit for one purchase => Keep that part to $1.00 or less"),
    ]);
    check(Rule::BudgetRemaining, &[
        (|c| limited(c, json!({"amountCents": 1500, "per": "hour"}), 500, 1), "pass: $10.00 fits in the $60.00 left this month"),
        (|c| limited(c, json!({"amountCents": 1500, "per": "hour"}), 501, 1), "block: $10.00 is more than the $9.99 left this hour, of $15.00 => Raise that limit, keep the total to $9.99 or less or wait for the next hour"),
        (|c| { limited(c, json!({"amountCents": 533, "per": "once", "categories": ["toys"]}), 0, 0); c.add("Kite", Toys, 500, 1); c.adjust(Tax, 100) }, "block: $5.34 on toys is more than the $5.33 left in total, of $5.33 => Raise that limit or keep that part to $5.33 or less"),
        (|c| { limited(c, json!({"amountCents": 1500, "per": "day"}), 0, 0); c.facts.limits.clear() }, "block: $10.00 is more than the $0.00 left today, of $15.00 => Raise that limit or wait for the next day"),
    ]);
    check(Rule::Velocity, &[
        (|c| limited(c, json!({"maxPurchases": 2, "per": "week"}), 0, 1), "pass: No limit on the number of purchases is passed"),
        (|c| limited(c, json!({"maxPurchases": 2, "per": "week", "then": "ask"}), 0, 2), "ask: This would be purchase 3 this week, and the limit is 2 => Raise that limit or wait for the next week"),
    ]);
}

#[test]
#[rustfmt::skip]
fn trifling_quantities() {
    check(Rule::Quantity, &[
        (|c| c.under(json!({"version": 2})).add("Banana", Groceries, 30, 6), "pass: 6 of one item is more than 5, but costs no more than $20.00"),
        (|c| c.under(json!({"version": 2})).add("Melon", Groceries, 250, 8), "pass: 8 of one item is more than 5, but costs no more than $20.00"),
        (|c| c.under(json!({"version": 2})).add("Melon", Groceries, 251, 8), "ask: 8 of Melon is more than 5 of one item => Order at most 5 of each item"),
    ]);
}

#[test]
fn goods_that_always_need_approval_include_what_contains_them() {
    for (cents, verdict) in [(0, Verdict::Ask), (1, Verdict::Allow)] {
        let mut case = Case::new();
        let limit =
            json!({"amountCents": cents, "per": "purchase", "goods": ["nuts"], "then": "ask"});
        limited(&mut case, limit, 0, 0);
        case.turmeric().goods.insert("nuts".into(), GoodsMatch::Has);
        assert_eq!(decide(&case.policy, &case.cart, &case.facts).verdict, verdict);
    }
}

#[test]
fn shipping_asks_when_it_is_neither_trifling_nor_in_proportion() {
    // With the turmeric, the goods cost $10.00 or $100.00.
    for (more, shipping, fee, asks) in
        [(0, 2000, 0, false), (0, 1999, 2, true), (9000, 5000, 0, false), (9000, 5001, 0, true)]
    {
        let mut case = Case::new();
        if more > 0 {
            case.add("Saffron", Spices, more, 1);
        }
        case.adjust(Shipping, shipping);
        if fee > 0 {
            case.adjust(Fee, fee);
        }
        let findings = decide(&case.policy, &case.cart, &case.facts).findings;
        let found = findings.iter().find(|it| it.rule == Rule::PriceBenchmark).unwrap();
        assert_eq!(matches!(found.reason, Reason::HighShipping { .. }), asks, "{found:?}");
        assert_eq!(found.result == RuleResult::Ask, asks);
    }
}
