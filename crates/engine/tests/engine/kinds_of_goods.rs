//! Goods finer than a category, items that screening cannot place, and trifling quantities.

use procura_engine::{catalog::Destination, purchase::Order};
use serde_json::{Value, json};

use crate::{buyer::*, member::Household};

const PANTRY: &str = "sku,title,category,price
COFFEE,Ground coffee 250 g,beverages,6
COLA,Cola 2 l,beverages,2
NUTS,Salted mixed nuts,groceries,3
COCONUT,Coconut milk,groceries,2
BANANA,Bananas,groceries,0.30
SCOTCH,Lagavulin 16,,9
ROSE,Whispering Angel 2023,groceries,8";

async fn pantry(fields: Value) -> (Household, String) {
    let home = Household::start(fields).await;
    let shop = home.operator.open_shop("Demo pantry", PANTRY).await;
    (home, shop)
}

impl Buyer {
    /// What search says against this listing.
    pub async fn forbidden(&self, shop: &str, sku: &str) -> Option<String> {
        let agent = self.rig.mandates.agent(&self.token).await.unwrap();
        self.rig.purchases.listed(&agent, shop, sku).await.unwrap().unwrap().forbidden
    }
}

#[tokio::test]
async fn goods_are_allowed_and_denied_in_carts_in_search_and_line_by_line() {
    let (Household { rig, buyer, .. }, shop) = pantry(json!({
        "categories": {"allow": ["groceries"]}, "goods": {"allow": ["coffee"], "deny": ["nuts"]},
    }))
    .await;
    let expected = [
        ("COFFEE", "paid"),
        ("COLA", "blocked not_allowed"),
        ("COCONUT", "paid"),
        ("NUTS", "blocked goods_denied"),
    ];
    for (sku, outcome) in expected {
        assert_eq!(buyer.try_buying(order(&shop, sku, 1)).await, outcome, "{sku}");
        assert_eq!(buyer.forbidden(&shop, sku).await.is_some(), outcome != "paid", "{sku}");
    }
    let all = buyer.propose(Order::new(&shop, &expected.map(|(sku, _)| (sku, 1)))).await;
    assert_eq!(Vec::from_iter(all.line_problems().iter().map(|it| it.line)), [2, 4]);
    rig.audit().await;
}

#[tokio::test]
async fn under_any_ban_an_unplaced_listing_asks_until_it_is_approved_in_both_versions() {
    const ASKS: &str = "awaiting_approval unplaced";
    for version in [1, 2] {
        let fields =
            json!({"version": version, "askAboveCents": null, "categories": {"deny": ["alcohol"]}});
        let (Household { rig, buyer, operator, .. }, shop) = pantry(fields).await;
        assert_eq!(buyer.mandate().await.policy().version, version);
        for sku in ["SCOTCH", "ROSE"] {
            let declined = buyer.buy(order(&shop, sku, 1)).await;
            rig.purchases.decline(&buyer.account, &declined.id).await.unwrap();
            let asked = buyer.buy(order(&shop, sku, 1)).await;
            let codes = Vec::from_iter(asked.objections().filter_map(|it| it.code));
            assert_eq!(codes, ["unplaced"], "{sku}");
            buyer.approve(&asked).await.unwrap();
            assert_eq!(buyer.try_buying(order(&shop, sku, 1)).await, "paid", "{sku}");
        }
        assert_eq!(operator.try_buying(order(&shop, "SCOTCH", 1)).await, ASKS, "another mandate");

        let swapped = PANTRY.replace("Lagavulin 16", "Caol Ila 12");
        operator.import(Destination::Catalog(shop.clone()), &swapped).await;
        assert_eq!(buyer.try_buying(order(&shop, "SCOTCH", 1)).await, ASKS, "another listing");
        buyer
            .sign(buyer.revision(json!({"categories": {}, "askAboveCents": null})).await)
            .await
            .unwrap();
        assert_eq!(buyer.try_buying(order(&shop, "SCOTCH", 1)).await, "paid", "nothing is denied");
        rig.audit().await;
    }
}

#[tokio::test]
async fn six_bananas_ask_only_under_a_stated_quantity_or_version_1() {
    let (Household { rig, buyer, .. }, shop) = pantry(json!({})).await;
    for (fields, expected) in [
        (json!({"version": 2}), "paid"),
        (json!({"version": 2, "maxQuantity": 5}), "awaiting_approval too_many_of_item"),
        (json!({"version": 1}), "awaiting_approval too_many_of_item"),
    ] {
        buyer.sign(buyer.revision(fields).await).await.unwrap();
        assert_eq!(buyer.try_buying(order(&shop, "BANANA", 6)).await, expected);
    }
    rig.audit().await;
}
