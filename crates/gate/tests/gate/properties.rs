use std::{cell::RefCell, collections::BTreeSet};

use procura_gate::{Category::*, *};
use proptest::{collection::vec, option::weighted, prelude::*, sample::select};

use crate::case::{Case, seeded};

type Tightening = (&'static str, fn(&mut Policy, u32));

const CATEGORIES: &[Category] = &[Spices, Groceries, Toys];

fn lower<T: Ord + Copy>(limit: &mut Option<T>, to: T) {
    *limit = Some(limit.map_or(to, |limit| limit.min(to)));
}

fn pace(policy: &mut Policy) -> &mut Velocity {
    let loose = Velocity { window_hours: 1, max_purchases: Some(99), max_amount_cents: None };
    policy.velocity.get_or_insert(loose)
}

/// Each takes a number under 6,000. `tools` is absent because no cart holds a tool call, and the
/// period and zone because they reach the gate only as facts.
#[rustfmt::skip]
const TIGHTENINGS: &[Tightening] = &[
    ("budget", |p, n| p.budget.amount_cents = p.budget.amount_cents.min(n.into())),
    ("largest purchase", |p, n| p.per_purchase_max_cents = p.per_purchase_max_cents.min(n.into())),
    ("smallest purchase", |p, n| p.per_purchase_min_cents = p.per_purchase_min_cents.max(Some(n.into()))),
    ("threshold", |p, n| lower(&mut p.ask_above_cents, n.saturating_sub(500).into())),
    ("ask window", |p, n| p.ask_window_minutes += n),
    ("allowed categories", |p, n| p.categories.allow.get_or_insert(CATEGORIES.into()).retain(|c| *c != CATEGORIES[n as usize % 3])),
    ("denied categories", |p, n| p.categories.deny.push(CATEGORIES[n as usize % 3])),
    ("allowed sellers", |p, n| p.merchants.allow.get_or_insert(vec!["ravi".into()]).truncate(n as usize % 2)),
    ("denied sellers", |p, n| p.merchants.deny.push(["ravi", "volt"][n as usize % 2].into())),
    ("velocity window", |p, n| pace(p).window_hours += n % 48),
    ("velocity count", |p, n| lower(&mut pace(p).max_purchases, 1 + n % 6)),
    ("velocity amount", |p, n| lower(&mut pace(p).max_amount_cents, n.into())),
    ("lifetime count", |p, n| lower(&mut p.max_purchases, 1 + n % 6)),
    ("rails", |p, n| p.rails.retain(|rail| *rail != Rail::ALL[n as usize % 3])),
    ("quantity", |p, n| p.max_quantity = p.max_quantity.min(1 + n % 5)),
    ("tolerance", |p, n| p.price_tolerance_percent = p.price_tolerance_percent.min(n % 50)),
    ("expiry", |p, n| {
        let expiry: Expiry = format!("2027-01-{}T12:00:00Z", 10 + n % 10).parse().unwrap();
        p.expires_at = p.expires_at.into_iter().chain([expiry]).min_by_key(|e| e.timestamp());
    }),
];

prop_compose! {
    fn situation()(
        lines in vec((select(CATEGORIES), 1..500_i64, 1..5_u32), 0..3),
        median in weighted(0.7, 300..600_i64),
        likelier in weighted(0.1, select(CATEGORIES)),
        wallet_linked in proptest::bool::weighted(0.9),
        changes in vec((select(TIGHTENINGS), 1..6000_u32), 0..5),
        past in vec((0..3000_u32, 1..700_i64), 0..4),
    ) -> (Case, Vec<(u32, i64)>) {
        let mut case = Case::new();
        for (index, (category, cents, quantity)) in lines.into_iter().enumerate() {
            case.add(&format!("Item {index}"), category, cents, quantity);
        }
        case.turmeric().market_median_cents = median;
        case.turmeric().likelier_category = likelier;
        case.facts.wallet_linked = wallet_linked;
        for ((_, change), number) in changes {
            change(&mut case.policy, number);
        }
        (case, past)
    }
}

/// `past` holds the age in minutes and the amount of earlier purchases, so that a longer window
/// takes in more of them.
fn verdict(mut case: Case, past: &[(u32, i64)]) -> Verdict {
    let within = |minutes| past.iter().filter(move |(age, _)| *age < minutes).map(|(_, c)| *c);
    let window = case.policy.velocity.map_or(0, |velocity| velocity.window_hours * 60);
    case.facts.usage = Usage {
        spent_cents: within(u32::MAX).sum(),
        held_cents: 0,
        lifetime_purchases: past.len() as u32,
        window_purchases: within(window).count() as u32,
        window_cents: within(window).sum(),
        unapproved_cents: within(case.policy.ask_window_minutes).sum(),
    };
    case.decide().verdict
}

#[test]
fn a_tighter_policy_never_gives_a_looser_verdict() {
    let (moves, decisive) = (RefCell::new(BTreeSet::new()), RefCell::new(BTreeSet::new()));
    let property = |((case, past), number): ((Case, Vec<_>), u32)| {
        let before = verdict(case.clone(), &past);
        for (field, tighten) in TIGHTENINGS {
            let mut tighter = case.clone();
            tighten(&mut tighter.policy, number);
            prop_assert_eq!(tighter.policy.looser_field(&case.policy), None, "{}", field);
            let undoing_refused = case.policy.looser_field(&tighter.policy).is_some();
            let after = verdict(tighter, &past);
            prop_assert!(after == before || undoing_refused, "{field}");
            prop_assert!(after >= before, "{field}: {before:?} became {after:?}");
            moves.borrow_mut().insert((before, after));
            decisive.borrow_mut().extend((after > before).then_some(*field));
        }
        Ok(())
    };
    seeded(1_500).run(&(situation(), 1..6000_u32), property).unwrap();
    assert_eq!(moves.borrow().len(), 6, "every verdict and every way up: {moves:?}");
    assert_eq!(decisive.borrow().len(), TIGHTENINGS.len(), "every field decides: {decisive:?}");
}

#[test]
fn extreme_numbers_neither_panic_nor_wrap_past_a_limit() {
    use AdjustmentKind::*;
    let big = MAX_AMOUNT_CENTS / 3;
    let cents = select(vec![i64::MIN, -big, -1, 0, 0, 1, 1, 1, big, big, i64::MAX]);
    let results = RefCell::new(BTreeSet::new());
    let property = |(c, count): (Vec<i64>, u32)| {
        let mut case = Case::new();
        case.add("Gold", Other, c[0], 1);
        case.adjust(Tax, c[1]);
        case.adjust(Discount, c[2].saturating_neg());
        (case.policy.budget.amount_cents, case.policy.quantity_above_cents) =
            (i64::MAX, Some(c[3]));
        let limit = Limit { amount_cents: Some(c[4]), ..Limit::per(Per::Period(Period::Day)) };
        let on_gold =
            Limit { categories: vec![Other], max_purchases: Some(count), ..limit.clone() };
        let on_tax = Limit { charge: Some(Charge::Tax), then: Then::Ask, ..on_gold.clone() };
        case.policy.limits = vec![limit, on_gold, on_tax];
        case.facts.limits =
            vec![LimitUsage { period: None, used_cents: c[5], purchases: count }; 3];
        let purchase = Countable::of(&case.cart, &case.facts);
        for limit in &case.policy.limits {
            let (mut counter, limit) = (LimitCounter::new(None), (limit, &case.policy.merchants));
            counter.change(limit, &purchase, None, Some(c[6]));
            counter.change(limit, &purchase, Some(c[7]), None);
        }
        let result = case.decide().outcomes[6].result;
        if result != RuleResult::Skip && c[5] >= 0 {
            let needed = i128::from(c[5]) + i128::from(case.cart.total_cents);
            prop_assert_eq!(result == RuleResult::Block, needed > c[4].into());
            results.borrow_mut().insert(result == RuleResult::Block);
        }
        Ok(())
    };
    seeded(6_000).run(&(vec(cents, 8), select(&[0, u32::MAX])), property).unwrap();
    assert_eq!(results.borrow().len(), 2);
}

#[test]
fn extreme_numbers_neither_panic_nor_wrap_past_the_budget() {
    let cents = select(&[i64::MIN, -1, 0, 1, 1, 1, MAX_AMOUNT_CENTS, i64::MAX, i64::MAX]);
    let counts = select(&[0, 1, 1, u32::MAX, u32::MAX]);
    let budgets_checked = RefCell::new(BTreeSet::new());
    let property = |(c, n): (Vec<i64>, Vec<u32>)| {
        let mut case = Case::new();
        case.add("Gold", Other, c[0], n[0]);
        case.turmeric().market_median_cents = Some(c[1]);
        let policy = &mut case.policy;
        (policy.budget.amount_cents, policy.per_purchase_max_cents) = (c[2], c[3]);
        (policy.ask_above_cents, policy.ask_window_minutes) = (Some(c[4]), n[1]);
        (policy.price_tolerance_percent, policy.max_purchases) = (n[2], Some(n[3]));
        policy.velocity = Some(Velocity {
            window_hours: n[4],
            max_purchases: Some(n[5]),
            max_amount_cents: Some(c[5]),
        });
        case.facts.usage = Usage {
            spent_cents: c[6],
            held_cents: c[7],
            lifetime_purchases: n[6],
            window_purchases: n[7],
            window_cents: c[8],
            unapproved_cents: c[9],
        };
        let result = case.decide().outcomes[6].result;
        if result != RuleResult::Skip && c[6] >= 0 && c[7] >= 0 {
            let needed: i128 = [c[6], c[7], case.cart.total_cents].map(i128::from).iter().sum();
            prop_assert_eq!(result == RuleResult::Pass, needed <= c[2].into());
            budgets_checked.borrow_mut().insert(result == RuleResult::Pass);
        }
        Ok(())
    };
    seeded(4_000).run(&(vec(cents, 10), vec(counts, 8)), property).unwrap();
    assert_eq!(budgets_checked.borrow().len(), 2);
}
