//! A purchase has one order, whatever Razorpay makes of a repeated receipt.

use futures_util::future::join_all;
use procura_simulator::{Effect::*, Operation::*, razorpay::RepeatedReceipt::*};

use super::*;

#[tokio::test]
async fn a_lost_answer_is_settled_by_looking_the_receipt_up() {
    let (rig, buyer) = start(rupees()).await;
    let razorpay = &rig.world.razorpay;
    for behaviour in [Refused, EarlierOrder, SecondOrder] {
        razorpay.answer_repeated_receipts(behaviour);
        for effect in [LoseReply, EmptyReply, ServerErrorAfter, Conflict] {
            rig.razorpay_fault(CreateOrder, effect, 1);
            let asked = razorpay.requests(CreateOrder);
            let (purchase, order_id) = buyer.at_checkout().await;
            assert_eq!(buyer.open_order(&purchase).await.unwrap(), order_id);
            assert_eq!(razorpay.orders_for(&purchase.id).await.unwrap(), [order_id]);
            assert_eq!(razorpay.requests(CreateOrder), asked + 1, "{behaviour:?} {effect:?}");
        }
    }
}

#[tokio::test]
async fn an_order_that_does_not_show_yet_is_waited_for() {
    let (rig, buyer) = start(rupees()).await;
    let razorpay = &rig.world.razorpay;
    for behaviour in [Refused, EarlierOrder, SecondOrder] {
        razorpay.answer_repeated_receipts(behaviour);
        for effect in [Delay, LoseRequest] {
            let purchase = buyer.propose(chai(1)).await;
            rig.razorpay_fault(CreateOrder, effect, 1);
            let lost = buyer.open_order(&purchase).await.unwrap_err();
            assert!(lost.to_string().contains("Try again in a minute"), "{lost}");
            let restarted = Buyer { rig: rig.another().await, ..buyer.clone() };
            rig.refuses("Try again in a minute", restarted.open_order(&purchase)).await;
            rig.pass(60).await;
            let order_id = buyer.open_order(&purchase).await.unwrap();
            assert_eq!(razorpay.orders_for(&purchase.id).await.unwrap(), [order_id]);
        }
    }
}

#[tokio::test]
async fn presses_at_the_same_moment_open_one_order() {
    let (rig, buyer) = start(rupees()).await;
    let purchase = buyer.propose(chai(1)).await;
    let opened = join_all((0..6).map(|_| buyer.open_order(&purchase))).await;
    let [order_id] = &rig.world.razorpay.orders_for(&purchase.id).await.unwrap()[..] else {
        panic!("expected one order")
    };
    assert!(opened.iter().any(Result::is_ok) && opened.iter().flatten().all(|id| id == order_id));
}

#[tokio::test]
async fn a_request_that_certainly_failed_can_be_repeated_at_once() {
    let (rig, buyer) = start(rupees()).await;
    let purchase = buyer.propose(chai(1)).await;
    for operation in [FindOrders, CreateOrder] {
        rig.razorpay_fault(operation, RateLimit, 1);
        rig.refuses("429", buyer.open_order(&purchase)).await;
    }
    let order_id = buyer.open_order(&purchase).await.unwrap();
    assert_eq!(rig.world.razorpay.orders_for(&purchase.id).await.unwrap(), [order_id]);
}
