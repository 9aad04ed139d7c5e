//! Example carts for a draft, made from listings that the person can see.

use std::collections::BTreeMap;

use procura_gate::{Cart, CartItem, Facts, Policy, Rule, Verdict};

use super::{Purchases, TriedCart, trial::unspent};
use crate::{
    Result,
    catalog::{Shop, Viewer},
    identity::Account,
    payment::choose_rail,
};

const MOST_SHOPS: usize = 6;
const LISTINGS_A_SHOP: u32 = 24;
/// A shop's sample is taken from this many of its listings, so that a large one costs no more.
const LISTINGS_SCANNED: u32 = 1_000;
const MOST_SEARCHES: usize = 3;
const QUANTITIES: [u32; 8] = [1, 2, 3, 4, 6, 10, 20, 50];
const MOST_OF_A_VERDICT: usize = 2;

impl Purchases {
    /// One cart that is paid, and up to two that ask and two that are blocked, each by another rule.
    /// Each is the first under the draft, on a day and at an hour that it allows.
    pub(super) async fn try_examples(
        &self,
        account: Option<&Account>,
        policy: Policy,
    ) -> Result<Vec<TriedCart>> {
        let (policy, now) = (Policy { schedule: None, ..policy }, self.db.now());
        let buyer_id = account.map_or_else(|| "".into(), |account| account.id.clone());
        let rail = choose_rail(policy.currency, &policy.rails);
        let base = unspent(&policy, Facts::new(now, rail, Vec::new()))?;
        let mut by_rule = BTreeMap::new();
        for (slug, skus) in
            self.sample(account.map_or(Viewer::PUBLIC, Viewer::from), &policy).await?
        {
            for offer in self.catalogs.offers(&buyer_id, &slug, skus).await?.into_iter().flatten() {
                let Some((unit, listing)) = offer.listed else { continue };
                let (listings, seller_aliases) = (vec![listing], offer.seller_aliases);
                let facts = Facts { listings, seller_aliases, ..base.clone() };
                for quantity in QUANTITIES {
                    let cart = cart_at(&offer.shop, CartItem { quantity, ..unit.clone() });
                    let (tried, finding) = TriedCart::of(&policy, cart, &facts);
                    let rule = finding.map(|it| it.rule);
                    if rule == Some(Rule::CartValid) {
                        break;
                    }
                    // Every mandate has these two rules, so they show least about this one.
                    let usual = matches!(rule, Some(Rule::Quantity | Rule::PriceBenchmark));
                    let key = (tried.verdict, usual, rule.map(|it| it as u8));
                    let best: &mut TriedCart = by_rule.entry(key).or_insert_with(|| tried.clone());
                    if tried.cart.units() < best.cart.units() {
                        *best = tried;
                    }
                }
            }
        }
        let mut examples = Vec::<TriedCart>::new();
        for ((verdict, usual, _), tried) in by_rule {
            let so_far = examples.iter().filter(|it| it.verdict == verdict).count();
            if so_far < if usual || verdict == Verdict::Allow { 1 } else { MOST_OF_A_VERDICT } {
                examples.push(tried);
            }
        }
        Ok(examples)
    }

    /// SKUs by shop: those found for the goods that the policy names, and some of each category.
    async fn sample(
        &self,
        viewer: Viewer,
        policy: &Policy,
    ) -> Result<BTreeMap<String, Vec<String>>> {
        let mut shops = self.catalogs.shops(viewer.clone()).await?;
        shops.retain(|shop| !shop.closed && shop.currency == policy.currency);
        let mut skus = BTreeMap::<String, Vec<String>>::new();
        let limited = policy.limits.iter().flat_map(|limit| &limit.goods);
        let named = policy.goods.allowed().iter().take(1).chain(&policy.goods.deny).chain(limited);
        for name in named.take(MOST_SEARCHES) {
            let hits = self.catalogs.search(viewer.clone(), name).await?.into_iter();
            for hit in
                hits.filter(|hit| hit.product.currency == policy.currency).take(MOST_SEARCHES)
            {
                skus.entry(hit.seller_slug).or_default().push(hit.product.sku);
            }
        }
        shops.sort_by_key(|shop| !policy.seller_entries().any(|entry| *entry == shop.seller.slug));
        let mut conn = self.db.read().await?;
        for shop in shops.into_iter().take(MOST_SHOPS) {
            let query = "SELECT sku FROM (
                  SELECT sku, ROW_NUMBER() OVER (PARTITION BY category ORDER BY sku) AS place FROM (
                    SELECT sku, category FROM listings WHERE catalog_id = $1 AND flagged = 0 ORDER BY sku LIMIT $2
                  ) AS scanned
                ) AS placed ORDER BY place, sku LIMIT $3";
            let found: Vec<(String,)> =
                sql!(query, shop.catalog_id, LISTINGS_SCANNED, LISTINGS_A_SHOP)
                    .all(&mut conn)
                    .await?;
            skus.entry(shop.seller.slug).or_default().extend(found.into_iter().map(|it| it.0));
        }
        Ok(skus)
    }
}

fn cart_at(shop: &Shop, item: CartItem) -> Cart {
    let items = vec![item];
    let adjustments = shop.charges.adjustments(&items, shop.currency);
    Cart::new(shop.seller.clone(), shop.currency, items, adjustments)
}
