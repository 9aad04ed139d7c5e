//! Checks the requests that the client sends against PayPal's OpenAPI files.

use procura_rails::{
    Disputes, Evidence, Order, PaymentRail, Payouts, Settlement, Shipment, Wallets,
};
use serde_json::json;

use crate::{
    address::address,
    disputes::evidence,
    relay::{Exchange, Relay},
    rig::{ORDERS, Purchase, Rig, urls},
    settlement::{dollars, payout},
    specification::Specification,
};

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_clients_requests_fit_paypals_specification() {
    let mut rig = Rig::start().await;
    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    let wallet = rig.wallet().await;
    let awkward = Purchase::of("HUF", &[(&"🌶 हल्दी\n".repeat(40), 150_000, 2), ("", 0, 1)]);
    let (address, shipped) = (address("TX"), Purchase::with_charges());
    let ship_to = Some(&address);
    rig.paypal.charge(Order { ship_to, ..awkward.order() }, &wallet).await.unwrap();
    rig.paypal.open_checkout(Order { ship_to, ..shipped.order() }, &urls()).await.unwrap();
    let purchase = Purchase::new();
    let order_id = rig.approved_order(&purchase).await;
    rig.paypal.capture(purchase.order(), &order_id).await.unwrap();
    rig.paypal.look_up(purchase.order(), &order_id).await.unwrap();
    rig.paypal.unlink_wallet(&wallet).await.unwrap();

    let (orders, vault) = (Specification::orders(), Specification::vault());
    let seen = relay.seen();
    assert_eq!(seen.len(), 9);
    for exchange in &seen {
        let specification = if exchange.path.starts_with(ORDERS) { &orders } else { &vault };
        if let Err(flaw) = specification.check_request(exchange) {
            panic!("{} {}: {flaw}", exchange.method, exchange.path);
        }
    }

    let charge = seen.iter().find(|exchange| exchange.path == ORDERS).unwrap();
    let spoilers: [fn(&mut Exchange); 8] = [
        |it| it.request["intent"] = json!("SALE"),
        |it| it.request["purchase_units"][0]["invoiceId"] = json!("misspelt"),
        |it| it.request["purchase_units"][0]["amount"]["breakdown"]["items"] = json!({}),
        |it| it.request["purchase_units"][0]["items"][0]["quantity"] = json!(2),
        |it| it.request["purchase_units"][0]["items"][0]["name"] = json!("x".repeat(128)),
        |it| it.request["payment_source"]["paypal"]["stored_credential"]["use"] = json!("FIRST"),
        |it| drop(it.headers.insert("paypal-request-id", "x".repeat(109).parse().unwrap())),
        |it| it.path.push_str("/A1/pay"),
    ];
    for (index, spoil) in spoilers.iter().enumerate() {
        let mut wrong = charge.clone();
        spoil(&mut wrong);
        assert!(orders.check_request(&wrong).is_err(), "wrong request {index} passed");
    }
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_requests_after_a_capture_fit_it_too() {
    let mut rig = Rig::start().await;
    let ((purchase, capture), wallet) = (rig.paid().await, rig.wallet().await);
    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    let (paypal, capture_id) = (&rig.paypal, &capture.capture_id);
    let shipments = ["Royal Mail", "Demo Couriers"]
        .map(|carrier| Shipment { carrier: carrier.into(), number: "DC-1".into() });
    for shipment in &shipments {
        paypal.add_tracking(&capture.order_id, capture_id, shipment).await.unwrap();
    }
    let refund = paypal.refund(&purchase.id, capture_id, dollars(100)).await.unwrap();
    paypal.look_up_refund(&refund.id).await.unwrap();
    let batch_id = paypal.pay_out(payout(&purchase, "unclaimed@example.com")).await.unwrap();
    rig.simulator.advance_clock(60).await.unwrap();
    paypal.cancel_payout(&batch_id).await.unwrap();
    let reason = "MERCHANDISE_OR_SERVICE_NOT_RECEIVED";
    let dispute_id = rig.simulator.open_dispute(capture_id, reason).await.unwrap();
    paypal.send_message(&dispute_id, "It is on its way.").await.unwrap();
    rig.simulator.require_evidence(capture_id, &[]).await.unwrap();
    paypal.disputes(capture_id).await.unwrap();
    let (requested, refund_ids) =
        (&["PROOF_OF_REFUND", "RETURN_POLICY"].map(String::from), &[refund.id]);
    let evidence = Evidence { requested, refund_ids, ..evidence(shipments.last()) };
    paypal.provide_evidence(&dispute_id, evidence).await.unwrap();
    rig.simulator.resolve_dispute(capture_id, true).await.unwrap();
    paypal.appeal(&dispute_id, evidence).await.unwrap();
    paypal.try_listing_disputes().await.unwrap();
    paypal.webhook(&rig.simulator.webhook_id()).await.unwrap();
    paypal.wallet_exists(&wallet).await.unwrap();
    let webhook = rig.simulator.take_webhooks().await.unwrap().remove(0);
    paypal.verify_event(&webhook.headers, webhook.body.as_bytes()).await.unwrap().unwrap();
    paypal.event_subject(&webhook.body).await.unwrap();

    let specifications = Specification::all();
    assert_eq!(relay.seen().len(), 18);
    for exchange in relay.seen() {
        let specification = specifications.iter().find(|it| it.describes(&exchange));
        let checked = specification.map(|it| it.check_request(&exchange));
        assert_eq!(checked, Some(Ok(())), "{} {}", exchange.method, exchange.path);
    }
}
