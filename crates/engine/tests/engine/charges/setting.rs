use procura_engine::catalog::{Charges, Rate, Viewer};
use procura_gate::{Currency, Money};
use serde_json::json;

use super::*;
use crate::{buyer::*, download::InMemory};

fn form(fields: serde_json::Value) -> ChargesForm {
    serde_json::from_value(fields).unwrap()
}

#[test]
fn a_rate_is_read_as_people_type_it() {
    for (typed, ppm, shown) in [
        ("8.875", 88_750, "8.875"),
        ("8,875", 88_750, "8.875"),
        ("20 %", 200_000, "20"),
        ("20\u{a0}%", 200_000, "20"),
        ("%18", 180_000, "18"),
        (" 7,7 ", 77_000, "7.7"),
        ("10.000000％", 100_000, "10"),
        (".5", 5_000, "0.5"),
        ("9.9751", 99_751, "9.9751"),
        ("0", 0, ""),
        (" ", 0, ""),
    ] {
        let charges = form(json!({"tax": typed})).read(Currency::USD).unwrap();
        assert_eq!(charges.tax_ppm, Rate(ppm), "{typed}");
        assert_eq!(ChargesForm::showing(&charges, Currency::USD).tax, shown);
    }
    let typed = form(json!({"shipping": "4,90 €", "free_shipping_from": "EUR 1.250,00"}));
    let words = typed.read(Currency::EUR).unwrap().in_words(Currency::EUR).unwrap();
    assert_eq!(words, "Shipping is €4.90 an order, free from €1,250.00.");
}

#[test]
fn each_part_is_rounded_once_and_a_half_rounds_up() {
    for (fields, currency, listed, total) in [
        (json!({"tax": "10"}), "USD", 104, 114),
        (json!({"tax": "10"}), "USD", 105, 116),
        (json!({"discount": "10"}), "USD", 1_999, 1_799),
        (json!({"discount": "90"}), "USD", 1, 1),
        (json!({"tax": "20", "shipping": "5"}), "USD", 1_000, 1_700),
        (json!({"tax": "20", "shipping": "5", "tax_on_shipping": true}), "USD", 1_000, 1_800),
        (json!({"discount": "10", "discount_from": "50"}), "USD", 4_999, 4_999),
        (
            json!({"discount": "10", "shipping": "5", "free_shipping_from": "50"}),
            "USD",
            5_000,
            4_500,
        ),
        (json!({"tax": "8"}), "JPY", 199, 215),
        (json!({"tax": "27", "discount": "5"}), "HUF", 99_000, 119_400),
    ] {
        let currency = currency.parse().unwrap();
        let charges = form(fields.clone()).read(currency).unwrap();
        assert_eq!(charges.total(Money::new(listed, currency)).cents, total, "{fields}");
    }
}

#[tokio::test]
async fn what_cannot_be_meant_is_refused_by_name_and_only_the_owner_sets_them() {
    let (rig, buyer) = start(json!({})).await;
    let owner = &rig.world.market.unwrap().owners["ravi-spices"].account;
    for (fields, words) in [
        (json!({"tax": "-5"}), "The tax rate is not a percentage"),
        (json!({"tax": "1e1"}), "The tax rate is not a percentage"),
        (json!({"tax": "%"}), "The tax rate is not a percentage"),
        (json!({"tax": "0.08875"}), "more than four decimal places"),
        (json!({"tax": "77"}), "at most 50%"),
        (json!({"tax": "9".repeat(5_000)}), "too large"),
        (json!({"discount": "100"}), "at most 90%"),
        (json!({"shipping": "€5"}), "The shipping charge is not an amount"),
        (json!({"shipping": "4.999"}), "could be thousands or a fraction"),
        (json!({"free_shipping_from": "50"}), "needs a shipping charge"),
        (json!({"shipping": "5", "free_shipping_from": "0"}), "must be above zero"),
        (json!({"discount_from": "50"}), "needs a discount"),
    ] {
        rig.refuses(words, rig.catalogs.set_charges(owner, "ravi-spices", &form(fields))).await;
    }
    let error = only_shipping("990.50").read("HUF".parse().unwrap()).unwrap_err();
    assert!(error.public_message().contains("whole number of HUF"), "{error}");
    let form = usual();
    rig.refuses("No such shop", rig.catalogs.set_charges(&buyer.account, "ravi-spices", &form))
        .await;
}

#[tokio::test]
async fn an_agent_sees_the_charges_and_a_shop_without_any_shows_no_trace_of_them() {
    let (rig, buyer) = start(json!({})).await;
    let agent = rig.mandates.agent(&buyer.token).await.unwrap();
    let shown = async || {
        let hits = rig.purchases.search(&agent, "saffron").await.unwrap();
        let page = rig.catalogs.catalog_page(Viewer::PUBLIC, "ravi-spices", None, Some(1)).await;
        let whole = rig.catalogs.catalog_json(Viewer::PUBLIC, "ravi-spices").await.unwrap();
        let whole = serde_json::from_slice(&whole.in_memory().await.unwrap()).unwrap();
        [json!(hits[0]), json!(page.unwrap()), whole].map(|it| it.get("charges").cloned())
    };
    rig.set_charges("ravi-spices", usual()).await;
    let expected = json!({
        "discountPpm": 100_000, "discountFromCents": 1200, "shippingCents": 500,
        "freeShippingFromCents": 1800, "taxPpm": 88_750, "taxOnShipping": true,
    });
    assert_eq!(shown().await.to_vec(), vec![Some(expected.clone()); 3]);
    let charges: Charges = serde_json::from_value(expected).unwrap();
    let foreseen = charges.total(Money::new(1_350, Currency::USD));
    assert_eq!(buyer.propose(turmeric(3)).await.cart().total(), foreseen);

    rig.set_charges("ravi-spices", ChargesForm::default()).await;
    assert_eq!(shown().await, [None, None, None]);
    let cart = json!(buyer.propose(turmeric(1)).await.cart());
    assert_eq!((cart.get("adjustments"), &cart["totalCents"]), (None, &json!(450)));
}
