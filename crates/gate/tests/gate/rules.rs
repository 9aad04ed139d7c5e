use procura_gate::{Category::*, MandateStatus::*, *};

use crate::case::{Case, NOW};

/// A change to the passing case, and `result: detail => remedy`.
pub type Row = (fn(&mut Case), &'static str);

#[track_caller]
pub fn check(rule: Rule, rows: &[Row]) {
    for (change, expected) in rows {
        let mut case = Case::new();
        change(&mut case);
        let decision = case.decide();
        let found = decision.outcomes.iter().find(|outcome| outcome.rule == rule).unwrap();
        let remedy = found.remedy.as_ref().map(|text| format!(" => {text}")).unwrap_or_default();
        assert_eq!(format!("{}: {}{remedy}", found.result.as_ref(), found.detail), *expected);
        assert_eq!(decision.verdict, found.result.into(), "{expected}");
    }
}

fn pace(case: &mut Case, max_purchases: Option<u32>, max_amount_cents: Option<i64>) {
    case.policy.velocity = Some(Velocity { window_hours: 24, max_purchases, max_amount_cents });
}

#[test]
#[rustfmt::skip]
fn mandate_active() {
    check(Rule::MandateActive, &[
        (|_| {}, "pass: Active, with no end date"),
        (|c| c.facts.status = Paused, "block: The mandate is paused => Resume the mandate"),
        (|c| c.facts.status = Revoked, "block: The mandate was revoked => Sign a new mandate"),
        (|c| c.policy.expires_at = "2027-01-15T07:00:01-05:00".parse().ok(), "pass: Active until 15 January 2027 at 07:00:01 (UTC-05:00)"),
        (|c| c.policy.expires_at = NOW.parse().ok(), "pass: Active until 15 January 2027 at 12:00 (UTC)"),
        (|c| c.policy.expires_at = "2027-01-15T17:29:59+05:30".parse().ok(), "block: The mandate ended on 15 January 2027 at 17:29:59 (UTC+05:30) => Change the mandate to end later"),
    ]);
}

#[test]
#[rustfmt::skip]
fn cart_valid() {
    const UNSOUND: &str = "block: The cart's lines do not add up to a total that can be paid => Send a smaller cart of listed items";
    check(Rule::CartValid, &[
        (|c| c.turmeric().stock = Some(3), "pass: 2 items, listed by Ravi and in stock"),
        (|c| c.turmeric().stock = Some(2), "pass: 2 items, listed by Ravi and in stock"),
        (|c| c.turmeric().stock = Some(1), "block: Turmeric: 2 wanted, 1 in stock => Order at most 1 of Turmeric"),
        (|c| c.turmeric().stock = Some(0), "block: Turmeric is out of stock => Leave out Turmeric"),
        (|c| { c.turmeric().stock = Some(2); c.add("Turmeric", Spices, 500, 1) }, "block: Turmeric: 3 wanted, 2 in stock => Order at most 2 of Turmeric"),
        (|c| c.facts.seller_known = false, "block: No seller has that slug => Name a seller from the catalog"),
        (|c| c.facts.unknown_lines = vec![2, 3], "block: Ravi does not list the SKU on line 2 or line 3 => Use only SKUs from this seller's catalog"),
        (|c| c.cart.currency = Currency::EUR, "block: Ravi prices in EUR, and the mandate is in USD => Buy from a seller that prices in USD"),
        (|c| c.cart.total_cents = 999, UNSOUND),
        (|c| { c.cart.items.clear(); c.cart.total_cents = 0 }, UNSOUND),
        (|c| c.facts.listings.clear(), UNSOUND),
        (|c| c.add("Rebate", Other, -100, 1), UNSOUND),
        (|c| c.add("Air", Other, 100, 0), UNSOUND),
        (|c| c.add("Gold", Other, MAX_AMOUNT_CENTS, 1), UNSOUND),
    ]);
}

#[test]
#[rustfmt::skip]
fn category_allowed() {
    check(Rule::CategoryAllowed, &[
        (|c| c.add("Rice", Groceries, 1, 1), "pass: The mandate allows spices and groceries"),
        (|c| c.policy.categories.allow = Some(vec![Spices]), "pass: The mandate allows spices"),
        (|c| c.policy.categories.allow = Some(vec![]), "block: The mandate does not allow spices, the category of Turmeric => Leave out Turmeric, or change the mandate to allow spices"),
        (|c| c.policy.categories = AllowDeny { allow: Some(vec![Spices]), deny: vec![Spices] }, "block: The mandate forbids spices, the category of Turmeric => Leave out Turmeric, or change the mandate to allow spices"),
        (|c| { c.policy.categories.deny = vec![Alcohol]; c.add("Wine", Alcohol, 1, 1) }, "block: The mandate forbids alcohol, the category of Wine => Leave out Wine, or change the mandate to allow alcohol"),
        (|c| c.turmeric().likelier_category = Some(Toys), "ask: Turmeric is listed under spices but reads like toys => Leave out Turmeric"),
        (|c| { c.turmeric().likelier_category = Some(Toys); c.policy.categories.deny = vec![Toys] }, "block: Turmeric is listed under spices but reads like toys, which the mandate forbids => Leave out Turmeric"),
    ]);
}

#[test]
#[rustfmt::skip]
fn seller_allowed() {
    check(Rule::SellerAllowed, &[
        (|c| c.policy.merchants.allow = Some(vec!["ravi".into()]), "pass: Ravi and PayPal are allowed"),
        (|c| c.policy.merchants.allow = Some(vec!["ravi-2".into()]), "block: Ravi is not among the mandate's sellers => Buy from another seller, or change the mandate to allow Ravi"),
        (|c| c.policy.merchants.deny = vec!["ravi".into()], "block: Ravi is a seller that the mandate forbids => Buy from another seller, or change the mandate to allow Ravi"),
        (|c| c.policy.rails = vec![Rail::X402], "block: Ravi is paid through PayPal, which the mandate does not allow => Change the mandate to allow PayPal"),
    ]);
}

#[test]
#[rustfmt::skip]
fn listing_clean() {
    check(Rule::ListingClean, &[
        (|_| {}, "pass: No listing in the cart is flagged"),
        (|c| c.turmeric().flagged = true, "block: Screening flagged TURMERIC => Leave out TURMERIC"),
    ]);
}

#[test]
#[rustfmt::skip]
fn per_purchase_max() {
    check(Rule::PerPurchaseMax, &[
        (|c| c.policy.per_purchase_max_cents = 1001, "pass: $10.00 is within the $10.01 limit for one purchase"),
        (|c| c.policy.per_purchase_max_cents = 1000, "pass: $10.00 is within the $10.00 limit for one purchase"),
        (|c| c.policy.per_purchase_max_cents = 999, "block: $10.00 is over the $9.99 limit for one purchase => Keep the total to $9.99 or less"),
        (|c| c.policy.per_purchase_min_cents = Some(999), "pass: $10.00 is between $9.99 and $60.00"),
        (|c| c.policy.per_purchase_min_cents = Some(1000), "pass: $10.00 is between $10.00 and $60.00"),
        (|c| c.policy.per_purchase_min_cents = Some(1001), "block: $10.00 is under the $10.01 minimum for one purchase => Bring the total up to $10.01"),
    ]);
}

#[test]
#[rustfmt::skip]
fn budget_remaining() {
    check(Rule::BudgetRemaining, &[
        (|c| c.facts.usage.spent_cents = 4999, "pass: $10.00 fits in the $10.01 left this month"),
        (|c| c.facts.usage.spent_cents = 5000, "pass: $10.00 fits in the $10.00 left this month"),
        (|c| c.facts.usage.spent_cents = 5001, "block: $10.00 is more than the $9.99 left this month => Raise the budget to $60.01, keep the total to $9.99 or less or wait for the next month"),
        (|c| { c.facts.usage.spent_cents = 3000; c.facts.usage.held_cents = 4000 }, "block: $10.00 is more than the $0.00 left this month, with $40.00 on hold => Raise the budget to $80.00 or wait for the next month"),
        (|c| c.policy.budget.amount_cents = 999, "block: $10.00 is more than the $9.99 left this month => Raise the budget to $10.00 or keep the total to $9.99 or less"),
        (|c| { c.policy.budget.period = Period::Once; c.facts.usage.spent_cents = 6000 }, "block: $10.00 is more than the $0.00 left in total => Raise the budget to $70.00"),
    ]);
}

#[test]
#[rustfmt::skip]
fn velocity() {
    check(Rule::Velocity, &[
        (|_| {}, "pass: The mandate sets no limit on pace"),
        (|c| c.policy.max_purchases = Some(2), "pass: This makes purchase 1 of 2 in all"),
        (|c| { c.policy.max_purchases = Some(2); c.facts.usage.lifetime_purchases = 1 }, "pass: This makes purchase 2 of 2 in all"),
        (|c| { c.policy.max_purchases = Some(2); c.facts.usage.lifetime_purchases = 2 }, "block: This would be purchase 3, and the mandate allows 2 in all => Change the mandate to allow 3 purchases"),
        (|c| pace(c, Some(2), Some(1001)), "pass: This makes purchase 1 of 2 in 24 hours and $10.00 of $10.01 in 24 hours"),
        (|c| { pace(c, Some(2), None); c.facts.usage.window_purchases = 1 }, "pass: This makes purchase 2 of 2 in 24 hours"),
        (|c| { pace(c, Some(2), None); c.facts.usage.window_purchases = 2 }, "block: This would be purchase 3 in 24 hours, and the limit is 2 => Wait until earlier purchases are 24 hours old"),
        (|c| { pace(c, None, Some(1500)); c.facts.usage.window_cents = 500 }, "pass: This makes $15.00 of $15.00 in 24 hours"),
        (|c| { pace(c, None, Some(1500)); c.facts.usage.window_cents = 501 }, "block: This would make $15.01 in 24 hours, and the limit is $15.00 => Wait until earlier purchases are 24 hours old"),
        (|c| pace(c, None, Some(999)), "block: This would make $10.00 in 24 hours, and the limit is $9.99 => Keep the total to $9.99 or less"),
    ]);
}

#[test]
#[rustfmt::skip]
fn ask_threshold() {
    fn after(case: &mut Case, earlier_cents: i64, threshold_cents: i64) {
        case.facts.usage.unapproved_cents = earlier_cents;
        case.policy.ask_above_cents = Some(threshold_cents);
    }
    check(Rule::AskThreshold, &[
        (|_| {}, "pass: The mandate sets no amount above which to ask"),
        (|c| after(c, 0, 0), "ask: The mandate asks before every purchase => Change the mandate to ask only above an amount"),
        (|c| after(c, 0, 1001), "pass: $10.00 is within the $10.01 that needs no approval"),
        (|c| after(c, 0, 1000), "pass: $10.00 is within the $10.00 that needs no approval"),
        (|c| after(c, 0, 999), "ask: $10.00 is over the $9.99 that needs no approval => Keep the total to $9.99 or less"),
        (|c| after(c, 500, 1500), "pass: $10.00 plus $5.00 from this seller in the last 60 minutes makes $15.00, which is within the $15.00 that needs no approval"),
        (|c| after(c, 501, 1500), "ask: $10.00 plus $5.01 from this seller in the last 60 minutes makes $15.01, which is over the $15.00 that needs no approval => Keep the total to $9.99 or less"),
        (|c| after(c, 1500, 1500), "ask: $10.00 plus $15.00 from this seller in the last 60 minutes makes $25.00, which is over the $15.00 that needs no approval => Wait 60 minutes before buying from this seller again"),
        (|c| after(c, 100, 500), "ask: $10.00 is over the $5.00 that needs no approval => Keep the total to $4.00 or less, as $1.00 just went to this seller"),
        (|c| after(c, 500, 500), "ask: $10.00 is over the $5.00 that needs no approval => Wait 60 minutes, and keep the total to $5.00 or less"),
    ]);
}

#[test]
#[rustfmt::skip]
fn price_benchmark() {
    fn market(case: &mut Case, median_cents: i64) {
        case.policy.price_tolerance_percent = 25;
        case.turmeric().market_median_cents = Some(median_cents);
    }
    check(Rule::PriceBenchmark, &[
        (|_| {}, "skip: No market price is known for these items"),
        (|c| market(c, 401), "pass: 1 price compared, none more than 25% above the market"),
        (|c| market(c, 400), "pass: 1 price compared, none more than 25% above the market"),
        (|c| market(c, 399), "ask: Turmeric costs $5.00, more than 25% above the market's $3.99 => Find Turmeric for $4.98 or less"),
    ]);
}

#[test]
#[rustfmt::skip]
fn quantity() {
    check(Rule::Quantity, &[
        (|c| c.add("Rice", Groceries, 1, 4), "pass: At most 4 of one item, within the limit of 5"),
        (|c| c.add("Turmeric", Spices, 500, 3), "pass: At most 5 of one item, within the limit of 5"),
        (|c| c.add("Turmeric", Spices, 500, 4), "ask: 6 of Turmeric is more than 5 of one item => Order at most 5 of each item"),
    ]);
}

#[test]
#[rustfmt::skip]
fn wallet_linked() {
    check(Rule::WalletLinked, &[
        (|_| {}, "pass: A PayPal wallet is saved"),
        (|c| c.facts.wallet_linked = false, "ask: No PayPal wallet is saved => Save a PayPal wallet"),
    ]);
}

#[test]
fn an_invalid_cart_skips_rules_3_to_11_and_no_others() {
    let mut case = Case::new();
    case.facts = Facts { seller_known: false, status: Paused, wallet_linked: false, ..case.facts };
    let outcomes = case.decide().outcomes;
    let found: Vec<_> =
        outcomes.iter().map(|o| format!("{}:{}", o.rule.as_ref(), o.result.as_ref())).collect();
    assert_eq!(
        found.join(" "),
        "mandate_active:block cart_valid:block category_allowed:skip seller_allowed:skip \
         listing_clean:skip per_purchase_max:skip budget_remaining:skip velocity:skip \
         ask_threshold:skip price_benchmark:skip quantity:skip wallet_linked:ask"
    );
}

#[test]
fn the_intent_check_only_tightens() {
    use Verdict::*;
    let mut cases = [Case::new(), Case::new(), Case::new()];
    cases[1].facts.wallet_linked = false;
    cases[2].facts.status = Revoked;
    for (intent, expected) in [
        (Intent::Consistent, [Allow, Ask, Block]),
        (Intent::Skipped, [Allow, Ask, Block]),
        (Intent::NeedsHuman, [Ask, Ask, Block]),
        (Intent::Unavailable, [Ask, Ask, Block]),
        (Intent::Inconsistent, [Block, Block, Block]),
    ] {
        let verdicts = cases.clone().map(|mut case| {
            case.facts.intent = intent;
            case.decide().verdict
        });
        assert_eq!(verdicts, expected, "{intent:?}");
    }
}
