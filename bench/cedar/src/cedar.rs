//! The same question, put to Cedar.

use cedar_policy::{Authorizer, Context, Entities, PolicySet, Request, Response};
use procura_gate::{Category, Rule, RuleResult, Verdict};
use serde_json::json;

use crate::case::Case;

pub struct Cedar {
    authorizer: Authorizer,
    policies: PolicySet,
    entities: Entities,
}

impl Cedar {
    pub fn new() -> Self {
        let policies = include_str!("mandate.cedar").parse().unwrap();
        Self { authorizer: Authorizer::new(), policies, entities: Entities::empty() }
    }

    pub fn authorize(&self, request: &Request) -> Response {
        self.authorizer.is_authorized(request, &self.policies, &self.entities)
    }

    /// The strictest that `rule`'s policies said.
    pub fn verdict_of(&self, rule: Rule, response: &Response) -> Verdict {
        assert_eq!(response.diagnostics().errors().count(), 0);
        let reasons = response.diagnostics().reason();
        let of_rule =
            reasons.filter(|id| self.policies.annotation(id, "rule") == Some(rule.as_ref()));
        let results = of_rule.map(|id| json!(self.policies.annotation(id, "result")));
        let results = results.map(|result| serde_json::from_value::<RuleResult>(result).unwrap());
        results.map(Verdict::from).max().unwrap_or(Verdict::Allow)
    }
}

pub fn request(Case { cart, facts }: &Case) -> Request {
    let lines = || cart.items.iter().zip(&facts.listings);
    let compared = lines()
        .filter_map(|(item, listing)| Some((item.unit_price_cents, listing.market_median_cents?)));
    let (price, median) = compared.max_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1))).unwrap_or((0, 0));
    let spices = lines().filter(|(item, it)| {
        [Some(item.category), it.likelier_category].contains(&Some(Category::Spices))
    });
    let local_time = facts.local_time.unwrap();
    let context = json!({
        "weekday": local_time.weekday().to_monday_one_offset(),
        "hour": local_time.hour(),
        "spices": spices.map(|(item, _)| item.line_cents()).sum::<i64>(),
        "usedThisHour": facts.limits[0].used_cents,
        "usedOnSpices": facts.limits[1].used_cents,
        "purchasesAtSeller": facts.limits[2].purchases,
        "status": facts.status,
        "now": facts.now.as_second(),
        "sellerKnown": facts.seller_known,
        "unknownLines": facts.unknown_lines.len(),
        "currency": cart.currency,
        "inStock": lines().all(|(item, it)| it.stock.is_none_or(|stock| item.quantity <= stock)),
        "categories": lines().map(|(item, _)| item.category).collect::<Vec<_>>(),
        "likelierCategories": lines().filter_map(|(_, it)| it.likelier_category).collect::<Vec<_>>(),
        "rail": facts.rail,
        "flagged": lines().any(|(_, listing)| listing.flagged),
        "total": cart.total_cents,
        "spent": facts.usage.spent_cents,
        "held": facts.usage.held_cents,
        "lifetimePurchases": facts.usage.lifetime_purchases,
        "windowPurchases": facts.usage.window_purchases,
        "windowCents": facts.usage.window_cents,
        "unapproved": facts.usage.unapproved_cents,
        "dearestPrice": price,
        "dearestMedian": median,
        "mostUnits": lines().map(|(item, _)| item.quantity).max(),
        "walletLinked": facts.wallet_linked,
    });
    Request::new(
        r#"Agent::"agent""#.parse().unwrap(),
        r#"Action::"buy""#.parse().unwrap(),
        format!(r#"Seller::"{}""#, cart.seller.slug).parse().unwrap(),
        Context::from_json_value(context, None).unwrap(),
        None,
    )
    .unwrap()
}
