//! The twelve rules. Logged decisions are replayed through this code, so a change to any result
//! needs a new [`RULESET_VERSION`], with this one kept.

mod goods;
mod spending;
mod standing;

use jiff::Timestamp;

use crate::{Cart, Decision, Facts, MandateStatus, Outcome, Policy, Rule, RuleResult, Verdict};

pub const RULESET_VERSION: &str = "procura-gate-v1";

/// Evaluates all twelve rules. The worst result, or the intent check if worse, is the verdict.
pub fn decide(policy: &Policy, cart: &Cart, facts: &Facts) -> Decision {
    let case = Case { policy, cart, facts };
    let validity = goods::cart_valid(&case);
    let priced = validity.result == RuleResult::Pass;
    let check = |rule| match rule {
        Rule::MandateActive => standing::mandate_active(policy, facts.status, facts.now),
        Rule::CartValid => validity.clone(),
        Rule::WalletLinked => standing::wallet_linked(&case),
        _ if !priced => Finding::skip("Not checked, because the cart is not valid"),
        Rule::CategoryAllowed => goods::category_allowed(&case),
        Rule::SellerAllowed => standing::seller_allowed(&case),
        Rule::ListingClean => goods::listing_clean(&case),
        Rule::PerPurchaseMax => spending::per_purchase_max(&case),
        Rule::BudgetRemaining => spending::budget_remaining(&case),
        Rule::Velocity => spending::velocity(&case),
        Rule::AskThreshold => spending::ask_threshold(&case),
        Rule::PriceBenchmark => goods::price_benchmark(&case),
        Rule::Quantity => goods::quantity(&case),
    };
    let outcomes: Vec<Outcome> = Rule::ALL.iter().map(|rule| check(*rule).of(*rule)).collect();
    let results = outcomes.iter().map(|outcome| Verdict::from(outcome.result));
    Decision { verdict: results.fold(facts.intent.into(), Verdict::max), outcomes }
}

/// Rule 1 alone, which is checked again just before a charge.
pub fn mandate_active(policy: &Policy, status: MandateStatus, now: Timestamp) -> Outcome {
    standing::mandate_active(policy, status, now).of(Rule::MandateActive)
}

struct Case<'a> {
    policy: &'a Policy,
    cart: &'a Cart,
    facts: &'a Facts,
}

#[derive(Clone)]
struct Finding {
    result: RuleResult,
    detail: String,
    remedy: Option<String>,
}

impl Finding {
    fn pass(detail: impl Into<String>) -> Self {
        Self { result: RuleResult::Pass, detail: detail.into(), remedy: None }
    }

    fn skip(detail: impl Into<String>) -> Self {
        Self { result: RuleResult::Skip, detail: detail.into(), remedy: None }
    }

    fn ask(detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { result: RuleResult::Ask, detail: detail.into(), remedy: Some(remedy.into()) }
    }

    fn block(detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { result: RuleResult::Block, detail: detail.into(), remedy: Some(remedy.into()) }
    }

    fn of(self, rule: Rule) -> Outcome {
        Outcome { rule, result: self.result, detail: self.detail, remedy: self.remedy }
    }
}
