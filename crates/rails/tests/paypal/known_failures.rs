//! Ways in which other PayPal integrations have lost money or orders.

use std::sync::Arc;

use procura_rails::{CaptureStatus, OrderStatus, PaymentRail, Wallets};
use procura_simulator::{Effect, Operation};
use secrecy::ExposeSecret;
use serde_json::json;
use tokio::task::JoinSet;

use crate::{
    relay::{Exchange, Relay},
    rig::{HOUR, ORDERS, Purchase, Rig, assert_fails, order_body, outcome, usd},
};

#[tokio::test]
async fn a_completed_order_with_a_declined_capture_is_not_paid() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    rig.fail_once(Operation::Charge, Effect::CaptureDeclined);
    let capture = rig.paypal.charge(purchase.order(), &rig.wallet().await).await.unwrap();
    let reason = "DECLINED_BY_RISK_FRAUD_FILTERS".to_owned();
    assert_eq!(capture.status, CaptureStatus::Declined { reason });
    assert!(rig.taken().await.is_empty());
}

#[tokio::test]
async fn a_pending_capture_is_not_paid_until_it_settles() {
    for completed in [true, false] {
        let (rig, purchase) = (Rig::start().await, Purchase::new());
        rig.fail_once(Operation::Charge, Effect::CapturePending);
        let pending = rig.paypal.charge(purchase.order(), &rig.wallet().await).await.unwrap();
        assert_eq!(pending.status, CaptureStatus::Pending { reason: "PENDING_REVIEW".into() });

        rig.simulator.settle_pending(&pending.capture_id, completed).await.unwrap();
        let status = rig.paypal.look_up(purchase.order(), &pending.order_id).await.unwrap();
        let OrderStatus::Captured(settled) = status else { panic!("{status:?}") };
        assert_eq!(settled.status == CaptureStatus::Completed, completed);
        assert_eq!(matches!(settled.status, CaptureStatus::Declined { .. }), !completed);
        assert!(rig.simulator.settle_pending(&pending.capture_id, !completed).await.is_err());
    }
}

#[tokio::test]
async fn a_capture_whose_reply_is_lost_is_in_doubt_and_pays_once() {
    for effect in [Effect::LoseReply, Effect::EmptyReply] {
        let (rig, purchase) = (Rig::start().await, Purchase::new());
        let order_id = rig.approved_order(&purchase).await;
        rig.fail_once(Operation::Capture, effect);
        assert_fails(rig.paypal.capture(purchase.order(), &order_id).await, "InDoubt", "");
        assert_eq!(rig.taken().await, [900]);

        let capture = rig.paypal.capture(purchase.order(), &order_id).await.unwrap();
        assert_eq!(capture.status, CaptureStatus::Completed);
        assert_eq!(rig.taken().await, [900]);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn simultaneous_captures_all_report_the_one_capture() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let order_id = rig.approved_order(&purchase).await;
    let shared = Arc::new((rig, purchase, order_id));
    let mut racers = JoinSet::new();
    for shared in vec![Arc::clone(&shared); 10] {
        racers.spawn(async move { shared.0.paypal.capture(shared.1.order(), &shared.2).await });
    }
    let captures = racers.join_all().await;
    assert!(captures.iter().all(|capture| capture.is_ok() && *capture == captures[0]));
    assert_eq!(shared.0.taken().await, [900]);
}

#[tokio::test]
async fn an_order_that_is_already_captured_has_its_capture_adopted() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let order_id = rig.approved_order(&purchase).await;
    let path = format!("{ORDERS}/{order_id}/capture");
    assert_eq!(outcome(rig.post(&path, &json!({})).await).await, "201");
    assert_eq!(outcome(rig.post(&path, &json!({})).await).await, "422 ORDER_ALREADY_CAPTURED");

    let capture = rig.paypal.capture(purchase.order(), &order_id).await.unwrap();
    assert_eq!(capture.capture_id, rig.simulator.captures().await.unwrap()[0].capture_id);
    assert_eq!(rig.taken().await, [900]);
}

#[tokio::test]
async fn invoice_ids_stop_an_old_purchase_and_never_a_new_one() {
    let (rig, old) = (Rig::start().await, Purchase::new());
    let wallet = rig.wallet().await;
    rig.paypal.charge(old.order(), &wallet).await.unwrap();
    rig.simulator.advance_clock(rig.paypal.replay_window_secs()).await.unwrap();

    // A new client knows nothing of the first, like an install whose database was wiped.
    let rig = rig.restart().await;
    assert_fails(rig.paypal.charge(old.order(), &wallet).await, "InDoubt", "DUPLICATE_INVOICE_ID");
    rig.paypal.charge(Purchase::new().order(), &wallet).await.unwrap();
    assert_eq!(rig.taken().await, [900, 900]);
}

#[tokio::test]
async fn totals_are_exact_sums_of_the_lines() {
    let rig = Rig::start().await;
    let mut rounded_late = order_body();
    rounded_late["purchase_units"][0]["amount"]["value"] = json!("7.04");
    rounded_late["purchase_units"][0]["amount"]["breakdown"]["item_total"] = usd("7.04");
    assert_eq!(outcome(rig.post(ORDERS, &rounded_late).await).await, "422 ITEM_TOTAL_MISMATCH");

    let wallet = rig.wallet().await;
    let mut purchase = Purchase::of("USD", &[("Jar", 235, 3), ("Lid", 10, 3), ("Sample", 0, 1)]);
    purchase.cart.total_cents -= 1;
    assert_fails(rig.paypal.charge(purchase.order(), &wallet).await, "Rejected", "sum of its");
    purchase.cart.total_cents += 1;
    rig.paypal.charge(purchase.order(), &wallet).await.unwrap();
    assert_eq!(rig.taken().await, [735]);
}

#[tokio::test]
async fn seller_text_is_cut_by_bytes() {
    let rig = Rig::start().await;
    let title: String = "🌶हल्दी“x”".chars().cycle().take(127).collect();
    let mut uncut = order_body();
    uncut["purchase_units"][0]["items"][0]["name"] = json!(title);
    assert_eq!(outcome(rig.post(ORDERS, &uncut).await).await, "400 INVALID_STRING_LENGTH");

    let mut purchase = Purchase::of("USD", &[(&title, 450, 1)]);
    purchase.cart.seller.name.clone_from(&title);
    let unit = rig.unit(&rig.checkout(&purchase).await.order_id).await;
    for sent in [&unit["items"][0]["name"], &unit["description"]] {
        let sent = sent.as_str().unwrap();
        assert!((124..=127).contains(&sent.len()) && title.starts_with(sent), "{sent}");
    }
}

#[tokio::test]
async fn a_revoked_token_is_replaced_and_the_same_request_repeated() {
    let (mut rig, purchase) = (Rig::start().await, Purchase::new());
    let wallet = rig.wallet().await;
    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    rig.fail_once(Operation::Charge, Effect::ExpireToken);
    rig.paypal.charge(purchase.order(), &wallet).await.unwrap();

    let [refused, accepted] = &relay.seen()[..] else { panic!("expected two requests") };
    assert_eq!((refused.status, &refused.reply["error"]), (401, &json!("invalid_token")));
    assert!(refused.reply.get("name").is_none());
    assert_ne!(refused.header("authorization"), accepted.header("authorization"));
    assert_eq!(refused.header("paypal-request-id"), accepted.header("paypal-request-id"));
    assert_eq!(rig.taken().await, [900]);
}

#[tokio::test]
async fn an_abandoned_order_is_gone() {
    let (rig, purchase) = (Rig::start().await, Purchase::new());
    let order_id = rig.checkout(&purchase).await.order_id;
    rig.simulator.advance_clock(2 * HOUR).await.unwrap();
    let look_up = || rig.paypal.look_up(purchase.order(), &order_id);
    assert_eq!(look_up().await, Ok(OrderStatus::AwaitingBuyer));

    rig.simulator.advance_clock(HOUR).await.unwrap();
    assert_eq!(look_up().await, Ok(OrderStatus::Gone));
    assert!(rig.simulator.approve_order(&order_id).await.is_err());
    let capture = rig.paypal.capture(purchase.order(), &order_id).await;
    assert_fails(capture, "Rejected", "404 INVALID_RESOURCE_ID");
}

#[tokio::test]
async fn nothing_empty_is_sent_and_the_request_id_always_is() {
    let mut rig = Rig::start().await;
    let wallet = rig.wallet().await;
    let mut body = order_body();
    body["payment_source"] = json!({});
    assert_eq!(outcome(rig.post(ORDERS, &body).await).await, "422 NO_PAYMENT_SOURCE_PROVIDED");
    body["payment_source"] = json!({ "paypal": { "vault_id": wallet.expose_secret() } });
    assert_eq!(outcome(rig.post(ORDERS, &body).await).await, "400 PAYPAL_REQUEST_ID_REQUIRED");

    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    let mut nameless = Purchase::of("USD", &[("\u{0}\n", 450, 1)]);
    nameless.cart.seller.name.clear();
    rig.paypal.charge(nameless.order(), &wallet).await.unwrap();
    let sent = &relay.seen()[0];
    let text = sent.request.to_string();
    assert!(["null", "\"\"", "{}", "[]"].iter().all(|empty| !text.contains(empty)), "{text}");
    assert_eq!(sent.header("paypal-request-id"), format!("{}-charge", nameless.id));
}
