//! Tax, shipping, fees and discounts on an order.

use procura_gate::{Adjustment, AdjustmentKind, AdjustmentKind::*, Cart};
use procura_rails::{OrderStatus, PaymentRail, Wallets};
use serde_json::json;

use crate::{
    relay::Relay,
    rig::{Purchase, Rig, assert_fails, usd},
};

impl Purchase {
    /// $9.00 of turmeric with every kind of adjustment, $14.59 in all.
    pub fn with_charges() -> Self {
        Self::adjusted(&[(Discount, -90), (Shipping, 500), (Fee, 25), (Tax, 100), (Tax, 24)])
    }

    fn adjusted(parts: &[(AdjustmentKind, i64)]) -> Self {
        let Self { id, cart } = Self::new();
        let parts = parts.iter().map(|&(kind, amount_cents)| Adjustment { kind, amount_cents });
        Self { id, cart: Cart::new(cart.seller, cart.currency, cart.items, parts.collect()) }
    }
}

#[tokio::test]
async fn a_charge_and_a_checkout_state_each_part_that_is_not_zero() {
    let rig = Rig::start().await;
    let charged = rig.paypal.charge(Purchase::with_charges().order(), &rig.wallet().await).await;
    let expected = json!({
        "item_total": usd("9.00"), "discount": usd("0.90"), "shipping": usd("5.00"),
        "handling": usd("0.25"), "tax_total": usd("1.24"),
    });
    for id in [charged.unwrap().order_id, rig.checkout(&Purchase::with_charges()).await.order_id] {
        assert_eq!(rig.unit(&id).await["amount"]["breakdown"], expected);
    }
    assert_eq!(rig.taken().await, [1459]);
    let id = rig.checkout(&Purchase::adjusted(&[(Shipping, 0)])).await.order_id;
    assert_eq!(rig.unit(&id).await["amount"]["breakdown"], json!({"item_total": usd("9.00")}));
}

#[tokio::test]
async fn parts_that_do_not_add_up_are_never_sent() {
    let rig = Rig::start().await;
    let wallet = rig.wallet().await;
    let mut untaxed = Purchase::adjusted(&[(Tax, 80)]);
    untaxed.cart.total_cents = 900;
    let mut negative_tax = Purchase::adjusted(&[(Tax, -80)]);
    negative_tax.cart.total_cents = 820;
    for (purchase, words) in [
        (untaxed, "not the sum of its lines"),
        (negative_tax, "wrong sign"),
        (Purchase::adjusted(&[(Discount, -900)]), "a total of zero"),
    ] {
        assert_fails(rig.paypal.charge(purchase.order(), &wallet).await, "Rejected", words);
    }
    assert!(rig.taken().await.is_empty());
}

#[tokio::test]
async fn an_order_that_is_read_back_with_other_parts_is_in_doubt() {
    let (rig, taxed) = (Rig::start().await, Purchase::adjusted(&[(Tax, 80)]));
    let order_id = rig.checkout(&taxed).await.order_id;
    let shipped = Purchase { id: taxed.id, ..Purchase::adjusted(&[(Shipping, 80)]) };
    let read = rig.paypal.look_up(shipped.order(), &order_id).await;
    assert_fails(read, "InDoubt", "tax_total is $0.80, not $0.00");
}

#[tokio::test]
async fn a_reply_may_leave_parts_out_or_add_them_as_zero() {
    for shown in [json!(null), json!({}), json!({"shipping": usd("0.00"), "insurance": usd("0")})] {
        let (mut rig, purchase) = (Rig::start().await, Purchase::adjusted(&[(Tax, 80)]));
        let order_id = rig.checkout(&purchase).await.order_id;
        Relay::insert(&mut rig, move |mut exchange| {
            if exchange.path.starts_with("/v2/") {
                exchange.reply["purchase_units"][0]["amount"]["breakdown"] = shown.clone();
            }
            exchange.pass()
        })
        .await;
        let read = rig.paypal.look_up(purchase.order(), &order_id).await;
        assert_eq!(read, Ok(OrderStatus::AwaitingBuyer));
    }
}
