//! Answers that PayPal may give and the simulator does not.

use procura_rails::{Capture, CaptureStatus, OrderStatus, PaymentRail, RailError, Wallets};
use serde_json::{Value, json};

use crate::{
    relay::{Exchange, Relay},
    rig::{Purchase, Rig, assert_fails, urls, usd},
};

/// A rig whose every answer about an order has been through `alter`.
async fn altered(alter: impl Fn(&mut Exchange) + Clone + Send + Sync + 'static) -> Rig {
    let mut rig = Rig::start().await;
    Relay::insert(&mut rig, move |mut exchange| {
        if exchange.path.starts_with("/v2/") {
            alter(&mut exchange);
        }
        exchange.pass()
    })
    .await;
    rig
}

async fn answering(status: u16, reply: Value) -> Rig {
    altered(move |exchange| (exchange.status, exchange.reply) = (status, reply.clone())).await
}

async fn charge(rig: Rig) -> Result<Capture, RailError> {
    rig.paypal.charge(Purchase::new().order(), &rig.wallet().await).await
}

fn captures(exchange: &mut Exchange) -> &mut Vec<Value> {
    exchange.reply["purchase_units"][0]["payments"]["captures"].as_array_mut().unwrap()
}

async fn charge_with(field: &'static str, value: Value) -> Result<Capture, RailError> {
    charge(altered(move |exchange| captures(exchange)[0][field] = value.clone()).await).await
}

fn refusal(issue: &str) -> Value {
    let detail = json!({ "issue": issue, "field": "/intent", "description": "QUOTED-REQUEST" });
    json!({ "name": "UNPROCESSABLE_ENTITY", "debug_id": "f00d", "details": [detail] })
}

#[tokio::test]
async fn refusals_of_a_charge_are_sorted_by_what_they_say_of_the_money() {
    let cases = [
        (422, "TRANSACTION_REFUSED", "Declined"),
        (422, "PAYER_CANNOT_PAY", "Declined"),
        (422, "PAYER_ACCOUNT_RESTRICTED", "Declined"),
        (422, "PAYEE_ACCOUNT_RESTRICTED", "Declined"),
        (422, "MAX_NUMBER_OF_PAYMENT_ATTEMPTS_EXCEEDED", "Declined"),
        (422, "PAYER_ACTION_REQUIRED", "Declined"),
        (422, "AGREEMENT_ALREADY_CANCELLED", "WalletGone"),
        (422, "BILLING_AGREEMENT_NOT_FOUND", "WalletGone"),
        (422, "A_CODE_FROM_NEXT_YEAR", "Rejected"),
        (400, "INVALID_STRING_LENGTH", "Rejected"),
        (408, "TIMEOUT", "InDoubt"),
        (502, "INSTRUMENT_DECLINED", "InDoubt"),
    ];
    for (status, issue, variant) in cases {
        let result = charge(answering(status, refusal(issue)).await).await;
        assert!(!format!("{result:?}").contains("QUOTED-REQUEST"));
        assert_fails(result, variant, &format!("{status} {issue} at /intent (debug id f00d)"));
    }
}

#[tokio::test]
async fn an_answer_that_says_too_little_is_in_doubt() {
    for (status, reply) in [(422, json!(null)), (201, json!({})), (200, json!("<html>"))] {
        assert_fails(charge(answering(status, reply).await).await, "InDoubt", "");
    }
    let no_captures = altered(|exchange| captures(exchange).clear()).await;
    assert_fails(charge(no_captures).await, "InDoubt", "with no capture");
}

#[tokio::test]
async fn only_a_known_capture_status_is_believed() {
    let failed = charge_with("status", json!("FAILED")).await.unwrap();
    assert_eq!(failed.status, CaptureStatus::Declined { reason: "FAILED".into() });
    for status in ["REFUNDED", "PARTIALLY_REFUNDED", "REVERSED"] {
        assert_eq!(
            charge_with("status", json!(status)).await.unwrap().status,
            CaptureStatus::Completed
        );
    }
    assert_fails(charge_with("status", json!("NEW_IN_2030")).await, "InDoubt", "NEW_IN_2030");
}

#[tokio::test]
async fn the_captures_own_amount_must_match() {
    assert!(charge_with("amount", usd("9.0")).await.is_ok());
    assert_fails(charge_with("amount", usd("8.99")).await, "InDoubt", "$8.99, not $9.00");
    for value in ["9.001", "-9.00", "+9.00", "9,00", "99999999999999999999"] {
        assert_fails(charge_with("amount", usd(value)).await, "InDoubt", "amount is unreadable");
    }
    assert_fails(charge_with("amount", json!(null)).await, "InDoubt", "is unknown");
}

#[tokio::test]
async fn an_unreadable_time_does_not_lose_the_capture() {
    let capture = charge_with("create_time", json!("yesterday")).await.unwrap();
    assert_eq!((capture.status, capture.at), (CaptureStatus::Completed, None));
}

#[tokio::test]
async fn of_several_captures_the_one_that_stands_counts() {
    let with_second = |status: &'static str| {
        altered(move |exchange| {
            let second = json!({ "id": "SECOND", "status": status, "amount": usd("9.00") });
            captures(exchange).insert(0, second);
        })
    };
    let capture = charge(with_second("DECLINED").await).await.unwrap();
    assert_eq!(capture.status, CaptureStatus::Completed);
    assert_fails(charge(with_second("PENDING").await).await, "InDoubt", "more than once");
}

#[tokio::test]
async fn a_demand_for_the_buyer_declines_a_charge_and_defers_a_capture() {
    let waiting = json!({ "id": "A1", "status": "PAYER_ACTION_REQUIRED" });
    assert_fails(charge(answering(200, waiting).await).await, "Declined", "PAYER_ACTION_REQUIRED");

    let rig = answering(422, refusal("PAYER_ACTION_REQUIRED")).await;
    let capture = rig.paypal.capture(Purchase::new().order(), "A1").await;
    assert_eq!(capture, Err(RailError::NotApproved));
}

#[tokio::test]
async fn either_approval_link_is_taken_if_it_is_a_web_address() {
    let web = "https://paypal.example/go";
    for (rel, href, taken) in
        [("approve", web, true), ("payer-action", web, true), ("approve", "javascript:1", false)]
    {
        let order = json!({ "id": "A1", "links": [{ "rel": rel, "href": href }] });
        let rig = answering(201, order).await;
        let checkout = rig.paypal.open_checkout(Purchase::new().order(), &urls()).await;
        assert_eq!(
            checkout.is_ok_and(|it| it.approve_url.unwrap().as_str() == href),
            taken,
            "{rel} {href}"
        );
    }
}

#[tokio::test]
async fn an_order_is_gone_only_when_paypal_says_so() {
    let purchase = Purchase::new();
    let voided = answering(200, json!({ "id": "A1", "status": "VOIDED" })).await;
    assert_eq!(voided.paypal.look_up(purchase.order(), "A1").await, Ok(OrderStatus::Gone));
    let bare = answering(404, json!(null)).await;
    assert_fails(bare.paypal.look_up(purchase.order(), "A1").await, "Rejected", "404");
}
