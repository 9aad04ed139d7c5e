//! A ban follows a shop's name, an allowance does not, and other or new shops can ask.

use procura_engine::purchase::Order;
use serde_json::json;

use crate::{buyer::*, member::Household};

const RICE: &str = "sku,title,category,price\nRICE,Basmati rice,groceries,4";

fn rice(shop: &str) -> Order {
    order(shop, "RICE", 1)
}

#[tokio::test]
async fn a_ban_stops_a_shop_that_opens_later_and_whatever_it_is_renamed_to() {
    for (version, merchants) in [
        (1, json!({"deny": ["amazon"]})),
        (2, json!({"deny": ["amazon"], "names": {"amazon": "Amazon"}})),
    ] {
        let Household { rig, buyer, operator, .. } =
            Household::start(json!({"merchants": merchants})).await;
        assert_eq!(buyer.mandate().await.policy().version, version);
        let rename = async |shop: &str, name| {
            rig.catalogs.rename_shop(&operator.account, shop, name).await.unwrap();
        };
        let shop = operator.open_shop("Amazon", RICE).await;
        assert_eq!(buyer.try_buying(rice(&shop)).await, "blocked seller_denied");
        rename(&shop, "Nile").await;
        assert_eq!(buyer.try_buying(rice(&shop)).await, "blocked seller_denied");
        assert!(buyer.forbidden(&shop, "RICE").await.unwrap().contains("under the name"));

        let other = operator.open_shop("Amazonia", RICE).await;
        assert_eq!(buyer.try_buying(rice(&other)).await, "paid");
        rename(&other, "Amazon Fresh").await;
        assert_eq!(
            buyer.try_buying(rice(&other)).await,
            "awaiting_approval seller_resembles_denied"
        );
        rename(&other, "Ámazon").await;
        assert_eq!(buyer.try_buying(rice(&other)).await, "blocked seller_denied");
        rig.audit().await;
    }
}

#[tokio::test]
async fn an_allowance_stays_with_its_shop_and_is_read_back_by_name() {
    let Household { rig, buyer, operator, .. } = Household::start(json!({})).await;
    let first = operator.open_shop("Staples", RICE).await;
    let fields = json!({
        "merchants": {"allow": [first, "costco"], "names": {&first: "A name of the draft's own"}},
        "limits": [{"amountCents": 900, "per": "day", "merchants": [first]}],
    });
    buyer.sign(buyer.revision(fields).await).await.unwrap();
    let readback = buyer.mandate().await.current.claims.terms.readback;
    assert!(readback.contains("It may buy only from “Staples” and costco."), "{readback}");
    assert!(readback.contains("a day at “Staples”") && !readback.contains(&first), "{readback}");

    rig.catalogs.rename_shop(&operator.account, &first, "Paperclips").await.unwrap();
    let second = operator.open_shop("Costco", RICE).await;
    assert_eq!(buyer.try_buying(rice(&second)).await, "blocked seller_not_listed");
    rig.catalogs.rename_shop(&operator.account, &second, "Staples").await.unwrap();
    assert_eq!(buyer.try_buying(rice(&second)).await, "blocked seller_not_listed");
    assert_eq!(buyer.try_buying(rice(&first)).await, "paid");
    rig.audit().await;
}

#[tokio::test]
async fn another_shop_asks_every_time_and_a_new_one_until_it_has_been_paid() {
    let (rig, buyer) = start(json!({})).await;
    for (merchants, asks, afterwards) in [
        (json!({"askWhenNew": true}), "seller_new", "paid"),
        (
            json!({"allow": ["corner-grocer"], "otherwise": "ask"}),
            "seller_not_listed",
            "awaiting_approval seller_not_listed",
        ),
    ] {
        buyer.sign(buyer.revision(json!({"merchants": merchants})).await).await.unwrap();
        let declined = buyer.buy(turmeric(1)).await;
        let approved = buyer.buy(turmeric(1)).await;
        assert_eq!(Vec::from_iter(approved.objections().filter_map(|it| it.code)), [asks]);
        assert_eq!(buyer.forbidden("ravi-spices", "TURMERIC").await, None);
        rig.purchases.decline(&buyer.account, &declined.id).await.unwrap();
        buyer.approve(&approved).await.unwrap();
        rig.pass(0).await;
        rig.settlement.reject_order(&buyer.access().await, &approved.id).await.unwrap();
        rig.settle().await;
        assert_eq!(buyer.try_buying(turmeric(1)).await, afterwards);
    }
    assert_eq!(buyer.try_buying(rice("corner-grocer")).await, "paid");
    rig.audit().await;
}
