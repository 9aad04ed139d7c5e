//! The Razorpay client against its simulator, for what the engine's tests cannot reach.

#![cfg(test)]

use std::time::Duration;

use procura_gate::{Cart, Currency, Money, Seller};
use procura_rails::{
    CaptureStatus, HostedCheckout, Order, OrderSearch, OrderStatus, PaymentRail, Processor,
    RailError, Realm, ReturnUrls, Settlement,
    razorpay::{Razorpay, RazorpayConfig},
};
use procura_simulator::{
    SimulatorConfig,
    razorpay::{Attempt, KEY_ID, RazorpaySimulator, RepeatedReceipt},
};
use tempfile::TempDir;

async fn start(dir: &TempDir) -> (RazorpaySimulator, Razorpay) {
    let (database, public_origin) = (dir.path().join("db"), "http://localhost".parse().unwrap());
    let simulator = RazorpaySimulator::start(SimulatorConfig { database, public_origin });
    let simulator = simulator.await.unwrap();
    let client = Razorpay::new(config(&simulator)).unwrap();
    (simulator, client)
}

fn config(simulator: &RazorpaySimulator) -> RazorpayConfig {
    RazorpayConfig {
        base_url: simulator.api_url(),
        checkout_url: simulator.checkout_url(),
        key_id: KEY_ID.into(),
        key_secret: simulator.key_secret().into(),
        webhook_secret: None,
        timeout: Duration::from_secs(60),
    }
}

fn cart(total_cents: i64) -> Cart {
    let seller = Seller { slug: "shop".into(), name: "Shop".into() };
    Cart {
        seller,
        currency: Currency::INR,
        items: Vec::new(),
        adjustments: Vec::new(),
        total_cents,
    }
}

async fn open(client: &Razorpay, purchase_id: &str, cart: &Cart) -> Result<String, RailError> {
    let url: url::Url = "http://localhost".parse().unwrap();
    let urls = ReturnUrls { approved: url.clone(), cancelled: url };
    Ok(client.open_checkout(Order { purchase_id, cart, ship_to: None }, &urls).await?.order_id)
}

#[tokio::test]
async fn a_repeated_receipt_meets_each_reported_behaviour() {
    let (dir, cart) = (TempDir::new().unwrap(), cart(500));
    let (simulator, client) = start(&dir).await;
    let first = open(&client, "p", &cart).await.unwrap();
    simulator.answer_repeated_receipts(RepeatedReceipt::Refused);
    assert!(matches!(open(&client, "p", &cart).await, Err(RailError::Rejected(_))));
    simulator.answer_repeated_receipts(RepeatedReceipt::EarlierOrder);
    assert_eq!(open(&client, "p", &cart).await.unwrap(), first);
    assert!(matches!(open(&client, "p", &self::cart(600)).await, Err(RailError::InDoubt(_))));
    simulator.answer_repeated_receipts(RepeatedReceipt::SecondOrder);
    assert_ne!(open(&client, "p", &cart).await.unwrap(), first);
}

#[tokio::test]
async fn only_the_exact_receipt_and_amount_are_taken_for_ours() {
    let (dir, cart, dearer) = (TempDir::new().unwrap(), cart(500), cart(600));
    let (_simulator, client) = start(&dir).await;
    let order = Order { purchase_id: "p1", cart: &cart, ship_to: None };
    for other in [open(&client, "p10", &cart).await, open(&client, "p1", &dearer).await] {
        assert!(matches!(
            client.look_up(order, &other.unwrap()).await,
            Err(RailError::Rejected(_))
        ));
    }
    assert_eq!(client.find_order(order).await, Ok(None));
    let ours = open(&client, "p1", &cart).await.unwrap();
    assert_eq!(client.find_order(order).await, Ok(Some(ours)));
}

#[tokio::test]
async fn two_captures_at_once_and_a_repeated_refund_move_money_once_across_a_restart() {
    let (dir, cart) = (TempDir::new().unwrap(), cart(500));
    let (simulator, client) = start(&dir).await;
    let (order, id) =
        (Order { purchase_id: "p", cart: &cart, ship_to: None }, open(&client, "p", &cart).await);
    let id = id.unwrap();
    assert_eq!(client.capture(order, &id).await, Err(RailError::NotApproved));
    simulator.pay(&id, Attempt::Authorised).await.unwrap();
    let (capture, again) = tokio::join!(client.capture(order, &id), client.capture(order, &id));
    assert_eq!(capture, again);
    let (payment_id, rupee) = (capture.unwrap().capture_id, Money::new(100, Currency::INR));
    let refund = client.refund("refund-0001", &payment_id, rupee).await.unwrap();

    drop(simulator);
    let (simulator, client) = start(&dir).await;
    assert_eq!(client.refund("refund-0001", &payment_id, rupee).await, Ok(refund));
    assert_eq!(simulator.captures().await.unwrap()[0].returned_cents, 100);
}

#[tokio::test]
async fn an_authorisation_that_lapsed_is_no_capture() {
    let (dir, cart) = (TempDir::new().unwrap(), cart(500));
    let (simulator, client) = start(&dir).await;
    let id = open(&client, "p", &cart).await.unwrap();
    simulator.pay(&id, Attempt::Authorised).await.unwrap();
    simulator.advance_clock(3 * 24 * 3_600).await.unwrap();
    let status =
        client.look_up(Order { purchase_id: "p", cart: &cart, ship_to: None }, &id).await.unwrap();
    let OrderStatus::Captured(capture) = status else { panic!("{status:?}") };
    assert!(matches!(capture.status, CaptureStatus::Declined { .. }));
}

#[tokio::test]
async fn secrets_are_used_as_documented() {
    let dir = TempDir::new().unwrap();
    let (simulator, client) = start(&dir).await;
    assert_eq!(client.realm(), Realm::Simulator);
    let secret = || "secret".into();
    let other = RazorpayConfig { key_secret: secret(), ..config(&simulator) };
    let other = Razorpay::new(other).unwrap();
    assert!(matches!(open(&other, "p", &cart(500)).await, Err(RailError::NotSent(_))));

    let unknown = RazorpayConfig { key_id: "rzp_test_replaced".into(), ..config(&simulator) };
    let refusal = open(&Razorpay::new(unknown).unwrap(), "p", &cart(500)).await.unwrap_err();
    assert!(matches!(refusal, RailError::NotSent(said) if said.contains("400: The api key")));

    // printf 'order_1|pay_1' | openssl dgst -sha256 -hmac secret
    let signature = "52115a0d3400de9e86aade1f1b6eba9e8974604f4e267a9e9a16633a4c8dd2cb";
    assert!(other.signed("order_1", "pay_1", signature));
    let headers = [("x-razorpay-signature".to_owned(), signature.to_owned())];
    assert_eq!(other.verify_event(&headers, b"order_1|pay_1").await, Ok(None));
    let listening = RazorpayConfig { webhook_secret: Some(secret()), ..config(&simulator) };
    let listening = Razorpay::new(listening).unwrap();
    assert!(listening.verify_event(&headers, b"order_1|pay_1").await.unwrap().is_some());
}
