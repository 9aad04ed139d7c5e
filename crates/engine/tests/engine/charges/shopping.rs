use serde_json::json;

use super::*;
use crate::{
    buyer::*,
    shopping_list::{basket, carts, send, shop},
};

#[tokio::test]
async fn the_shopper_compares_shops_by_what_a_choice_adds_to_the_basket() {
    let rig = Rig::start().await;
    rig.set_charges("corner-grocer", only_shipping("5")).await;
    for (request, expected) in [
        ("turmeric", "ALLOW ravi-spices: 1 TURMERIC"),
        ("milk, turmeric", "ALLOW corner-grocer: 1 MILK 1 TURMERIC"),
    ] {
        assert_eq!(carts(&shop(&rig.buyer(json!({})).await, request).await), expected);
    }
}

#[tokio::test]
async fn a_price_limit_counts_the_charges_and_a_basket_is_refused_once_they_rise() {
    let (rig, buyer) = start(json!({})).await;
    rig.set_charges("corner-grocer", only_shipping("5")).await;
    let run = shop(&buyer, "coffee under $12").await;
    assert_eq!(basket(&run), "1 COFFEE?");
    let doubt = run.basket.as_ref().unwrap().lines[0].doubt.as_deref();
    assert_eq!(doubt, Some("It costs more than $12.00 with the shop's charges."));

    rig.set_charges("corner-grocer", only_shipping("6")).await;
    rig.refuses("charges have risen", send(&buyer, &run, &[(0, 0, None)])).await;
    rig.set_charges("corner-grocer", only_shipping("4")).await;
    let sent = send(&buyer, &run, &[(0, 0, None)]).await.unwrap();
    assert_eq!(carts(&sent), "ALLOW corner-grocer: 1 COFFEE");
}

#[tokio::test]
async fn a_listing_is_forbidden_by_its_price_with_the_charges_that_no_cart_escapes() {
    let (rig, buyer) = start(json!({"perPurchaseMaxCents": 480, "askAboveCents": null})).await;
    let agent = rig.mandates.agent(&buyer.token).await.unwrap();
    for (form, forbidden) in [
        (ChargesForm::default(), false),
        (ChargesForm { tax: "10".into(), ..ChargesForm::default() }, true),
        (only_shipping("1"), true),
        (ChargesForm { free_shipping_from: "4.70".into(), ..only_shipping("1") }, false),
    ] {
        rig.set_charges("ravi-spices", form.clone()).await;
        let hit = rig.purchases.listed(&agent, "ravi-spices", "TURMERIC").await.unwrap().unwrap();
        assert_eq!(hit.forbidden.is_some(), forbidden, "{form:?}");
    }
}
