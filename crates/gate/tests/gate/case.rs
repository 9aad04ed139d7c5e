//! A cart that every rule lets through, for a test to change in one respect.

use procura_gate::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Case {
    pub policy: Policy,
    pub cart: Cart,
    pub facts: Facts,
}

pub const NOW: &str = "2027-01-15T12:00:00Z";

impl Case {
    /// Two jars of turmeric at $5.00, under $60.00 a month.
    pub fn new() -> Self {
        let seller = Seller { slug: "ravi".into(), name: "Ravi".into() };
        let cart = Cart::new(seller, Currency::USD, Vec::new(), Vec::new());
        let facts = Facts {
            intent: Intent::Consistent,
            ..Facts::new(NOW.parse().unwrap(), Rail::Paypal, Vec::new())
        };
        let mut case = Self { policy: policy(json!({})).unwrap(), cart, facts };
        case.add("Turmeric", Category::Spices, 500, 2);
        case
    }

    pub fn add(&mut self, title: &str, category: Category, unit_price_cents: i64, quantity: u32) {
        let sku = title.to_uppercase();
        if self.facts.listings.iter().all(|listing| listing.sku != sku) {
            self.facts.listings.push(ListingFacts { sku: sku.clone(), ..ListingFacts::default() });
        }
        let title = title.into();
        self.cart.items.push(CartItem { sku, title, category, unit_price_cents, quantity });
        self.add_up();
    }

    pub fn adjust(&mut self, kind: AdjustmentKind, amount_cents: i64) {
        self.cart.adjustments.push(Adjustment { kind, amount_cents });
        self.add_up();
    }

    fn add_up(&mut self) {
        let Cart { seller, currency, items, adjustments, .. } = self.cart.clone();
        self.cart = Cart::new(seller, currency, items, adjustments);
    }

    /// Replaces the policy, with nothing used of its limits.
    pub fn under(&mut self, fields: Value) -> &mut Self {
        self.policy = policy(fields).unwrap();
        self.facts.limits = vec![LimitUsage::default(); self.policy.limits.len()];
        self
    }

    pub fn turmeric(&mut self) -> &mut ListingFacts {
        &mut self.facts.listings[0]
    }

    pub fn decide(&self) -> Worded {
        let Self { policy, cart, facts } = self;
        let Decision { verdict, findings } = decide(policy, cart, facts);
        let outcomes = findings.iter().map(|it| it.in_words(Inputs { policy, cart, facts }));
        let outcomes = Vec::from_iter(outcomes);
        for outcome in &outcomes {
            assert!(!outcome.detail.is_empty(), "{outcome:?}");
            assert_eq!(outcome.remedy.is_some(), outcome.result.objects(), "{outcome:?}");
        }
        Worded { verdict, outcomes }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Worded {
    pub verdict: Verdict,
    pub outcomes: Vec<Outcome>,
}

/// $60.00 a month, with `fields` laid over it.
pub fn policy(fields: Value) -> serde_json::Result<Policy> {
    let mut policy = json!({"currency": "USD", "budget": {"amountCents": 6000, "period": "month"}});
    policy.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(policy)
}

/// Draws the same cases on every run.
pub fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}
