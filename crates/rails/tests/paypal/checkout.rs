use procura_rails::{CaptureStatus, OrderStatus, PaymentRail, RailError, Wallets};
use procura_simulator::{Effect, Fault, Operation};

use crate::rig::{HOUR, Purchase, Rig, assert_fails};

#[tokio::test]
async fn money_moves_only_when_an_approved_order_is_captured() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let order_id = rig.checkout(&purchase).await.order_id;
    let look_up = || rig.paypal.look_up(purchase.order(), &order_id);
    assert_eq!(look_up().await, Ok(OrderStatus::AwaitingBuyer));
    assert_eq!(rig.paypal.capture(purchase.order(), &order_id).await, Err(RailError::NotApproved));

    rig.simulator.approve_order(&order_id).await.unwrap();
    assert_eq!(look_up().await, Ok(OrderStatus::Approved));
    assert!(rig.taken().await.is_empty());

    let capture = rig.paypal.capture(purchase.order(), &order_id).await.unwrap();
    assert_eq!(capture.status, CaptureStatus::Completed);
    rig.simulator.advance_clock(100 * HOUR).await.unwrap();
    assert_eq!(look_up().await, Ok(OrderStatus::Captured(capture)));
    assert_eq!(rig.taken().await, [900]);
}

#[tokio::test]
async fn opening_again_gives_the_same_order_and_after_approval_the_way_back() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let (first, again) = (rig.checkout(&purchase).await, rig.checkout(&purchase).await);
    assert_eq!((&first.order_id, &first.approve_url), (&again.order_id, &again.approve_url));

    rig.simulator.approve_order(&first.order_id).await.unwrap();
    let back = format!("https://procura.example/back?from=paypal&token={}", first.order_id);
    assert_eq!(rig.checkout(&purchase).await.approve_url.unwrap().as_str(), back);
}

#[tokio::test]
async fn a_purchase_charged_after_its_checkout_cannot_pay_twice() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let order_id = rig.checkout(&purchase).await.order_id;
    let capture = rig.paypal.charge(purchase.order(), &rig.wallet().await).await.unwrap();
    assert_ne!(capture.order_id, order_id);

    rig.simulator.approve_order(&order_id).await.unwrap();
    let second = rig.paypal.capture(purchase.order(), &order_id).await;
    assert_fails(second, "InDoubt", "DUPLICATE_INVOICE_ID");
    assert_eq!(rig.taken().await, [900]);
}

#[tokio::test]
async fn a_declined_charge_leaves_the_invoice_free_for_a_checkout() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    rig.fail_once(Operation::Charge, Effect::CaptureDeclined);
    rig.paypal.charge(purchase.order(), &rig.wallet().await).await.unwrap();
    rig.paypal.capture(purchase.order(), &rig.approved_order(&purchase).await).await.unwrap();
    assert_eq!(rig.taken().await, [900]);
}

#[tokio::test]
async fn a_refused_capture_is_declined_and_the_order_lapses() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let order_id = rig.approved_order(&purchase).await;
    rig.simulator.inject(Fault {
        operation: Operation::Capture,
        effect: Effect::InstrumentDeclined,
        times: 1,
        only_for: Some(purchase.id.clone()),
    });
    let refused = rig.paypal.capture(purchase.order(), &order_id).await;
    assert_fails(refused, "Declined", "INSTRUMENT_DECLINED");
    rig.simulator.advance_clock(3 * HOUR).await.unwrap();
    assert_eq!(rig.paypal.look_up(purchase.order(), &order_id).await, Ok(OrderStatus::Gone));
}

#[tokio::test]
async fn another_purchases_order_is_never_adopted() {
    let (rig, paid, unpaid) = (Rig::start().await, Purchase::new(), Purchase::new());
    let order_id = rig.paypal.charge(paid.order(), &rig.wallet().await).await.unwrap().order_id;
    let words = "belongs to another purchase";
    assert_fails(rig.paypal.look_up(unpaid.order(), &order_id).await, "InDoubt", words);
    assert_fails(rig.paypal.capture(unpaid.order(), &order_id).await, "InDoubt", words);
}
