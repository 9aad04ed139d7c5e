use procura_engine::{job::JobState, mandate::Stop, purchase::PurchaseState::*, settlement::Book};
use procura_gate::{Rule, Verdict};
use procura_simulator::{Effect::*, Operation::*};

use super::*;
use crate::rig::HOUR;

#[tokio::test]
async fn rule_twelve_asks_and_the_signed_callback_leads_to_one_capture() {
    let (rig, buyer) = start(rupees()).await;
    let purchase = buyer.propose(chai(1)).await;
    assert_eq!(purchase.objections().map(|it| it.rule).collect::<Vec<_>>(), [Rule::WalletLinked]);
    assert_eq!(purchase.verdict(), Verdict::Ask);
    rig.refuses("pay with Razorpay", buyer.approve(&purchase)).await;

    let order_id = buyer.open_order(&purchase).await.unwrap();
    let callback = rig.attempt(&order_id, Attempt::Authorised).await;
    assert!(rig.taken().await.is_empty());
    for _ in 0..2 {
        buyer.call_back(&order_id, &callback).await.unwrap();
        rig.pass(0).await;
    }
    assert_eq!(buyer.story(&purchase).await, "decision approval charge capture");
    assert_eq!((rig.taken().await, rig.world.razorpay.requests(Capture)), (vec![CHAI], 1));
    assert_eq!(buyer.reload(&purchase).await.capture_id, Some(callback.payment_id));
    rig.audit().await;
}

#[tokio::test]
async fn a_callback_counts_only_for_its_own_order_and_payment() {
    let (rig, buyer) = start(rupees()).await;
    let ((_, paid), (_, unpaid)) = (buyer.at_checkout().await, buyer.at_checkout().await);
    let callback = rig.attempt(&paid, Attempt::Captured).await;
    rig.refuses("did not sign", buyer.call_back(&unpaid, &callback)).await;
    let signature = callback.signature.clone().unwrap();
    for signature in ["", "zz", signature.get(..62).unwrap(), &"0".repeat(64)] {
        let altered = Callback { signature: Some(signature.into()), ..callback.clone() };
        rig.refuses("did not sign", buyer.call_back(&paid, &altered)).await;
    }
    let other = Callback { payment_id: "pay_other".into(), ..callback.clone() };
    rig.refuses("did not sign", buyer.call_back(&paid, &other)).await;
    rig.refuses("did not sign", buyer.call_back("order_unknown", &callback)).await;
}

#[tokio::test]
async fn a_capture_whose_answer_is_lost_is_in_doubt_until_it_is_read_back() {
    let (rig, buyer) = start(rupees()).await;
    for effect in [LoseRequest, LoseReply, EmptyReply, ServerErrorAfter, Busy, Forbidden] {
        let (purchase, order_id) = buyer.at_checkout().await;
        let callback = rig.attempt(&order_id, Attempt::Authorised).await;
        rig.razorpay_fault(Capture, effect, 1);
        buyer.call_back(&order_id, &callback).await.unwrap();
        rig.pass(0).await;
        assert_eq!(buyer.state(&purchase).await, InDoubt, "{effect:?}");
        rig.pass(1).await;
        assert_eq!(buyer.state(&purchase).await, Paid, "{effect:?}");
    }
    assert_eq!(rig.taken().await, [CHAI; 6]);
    rig.audit().await;
}

#[tokio::test]
async fn callback_webhook_or_neither_give_one_receipt() {
    let (rig, buyer) = start(rupees()).await;
    for (called_back, heard) in [(true, true), (false, true), (false, false)] {
        let (purchase, order_id) = buyer.at_checkout().await;
        rig.razorpay_fault(Webhook, if heard { Repeat } else { Drop }, 3);
        let callback = rig.attempt(&order_id, Attempt::Captured).await;
        let call_back = async {
            if called_back {
                buyer.call_back(&order_id, &callback).await.unwrap();
            }
        };
        let ((), types) = tokio::join!(call_back, rig.hear_razorpay());
        assert_eq!(types.iter().any(|kind| kind == "order.paid"), heard);
        rig.pass(0).await;
        assert_eq!(buyer.state(&purchase).await == Paid, heard);
        rig.pass(15).await;
        assert_eq!(buyer.story(&purchase).await, "decision approval charge capture");
    }
    assert_eq!(buyer.book(Book::Unanswered).await, -3 * CHAI);
    rig.audit().await;
}

#[tokio::test]
async fn a_webhook_is_checked_over_its_raw_bytes_and_stored_once() {
    let (rig, buyer) = start(rupees()).await;
    rig.attempt(&buyer.at_checkout().await.1, Attempt::Failed).await;
    let webhook = rig.world.razorpay.take_webhooks().await.unwrap().remove(0);
    let (mut headers, body) = (webhook.headers, webhook.body);
    assert!(body.contains(r#"\/"#) && body.contains(r#"\""#), "{body}");
    let rewritten = body.parse::<Value>().unwrap().to_string();
    let receive = async |rail, headers: &[_], body: &str| {
        rig.settlement.receive_webhook(rail, headers, body.as_bytes()).await
    };
    rig.refuses("Razorpay signed", receive(Rail::Razorpay, &headers, &rewritten)).await;
    rig.refuses("Razorpay signed", receive(Rail::Razorpay, &[], &body)).await;
    rig.refuses("PayPal signed", receive(Rail::Paypal, &headers, &body)).await;
    receive(Rail::Razorpay, &headers, &body).await.unwrap();
    headers[0] = ("x-razorpay-event-id".into(), "evt_other".into());
    receive(Rail::Razorpay, &headers, &body).await.unwrap();
    assert_eq!(rig.world.database.rows("SELECT rail FROM webhook_events").await, ["razorpay"]);
}

#[tokio::test]
async fn a_failed_payment_keeps_the_hold_and_is_booked_if_it_is_captured_late() {
    let (rig, buyer) = start(rupees()).await;
    let (purchase, order_id) = buyer.at_checkout().await;
    rig.attempt(&order_id, Attempt::Failed).await;
    let late = rig.attempt(&order_id, Attempt::CapturedLate { after_secs: 1_800 }).await;
    assert_eq!(rig.hear_razorpay().await, ["payment.failed"; 2]);
    assert_eq!(buyer.spent_and_held().await, (0, CHAI));
    rig.pass(HOUR).await;
    let purchase = buyer.reload(&purchase).await;
    assert_eq!((purchase.state, purchase.capture_id), (Paid, Some(late.payment_id)));
    rig.audit().await;
}

#[tokio::test]
async fn money_that_comes_days_after_the_hold_ended_is_refunded_with_no_webhook() {
    let (rig, buyer) = start(rupees()).await;
    let (purchase, order_id) = buyer.at_checkout().await;
    rig.attempt(&order_id, Attempt::CapturedLate { after_secs: 71 * 3_600 }).await;
    for _ in 0..20 {
        rig.pass(6 * HOUR).await;
    }
    assert_eq!(buyer.story(&purchase).await, "decision release late_capture refund");
    let purchase = buyer.reload(&purchase).await;
    let words = "Nobody approved it in time. The payment arrived afterwards, and was refunded.";
    assert_eq!(purchase.release_in_words().unwrap(), words);
    assert_eq!((purchase.state, purchase.receipt_jws), (Expired, None));
    assert_eq!(rig.world.captures().await[0].returned_cents, CHAI);
    rig.audit().await;
}

#[tokio::test]
async fn a_revocation_beats_a_payment_that_razorpay_captured_by_itself() {
    let rig = Rig::start().await;
    for before_callback in [true, false] {
        let buyer = rig.buyer(rupees()).await;
        let (purchase, order_id) = buyer.at_checkout().await;
        let callback = rig.attempt(&order_id, Attempt::Captured).await;
        if !before_callback {
            buyer.call_back(&order_id, &callback).await.unwrap();
        }
        buyer.stop(Stop::Revoke).await;
        let told = buyer.call_back(&order_id, &callback).await.unwrap_err();
        assert!(told.to_string().contains("the money goes back"), "{told}");
        rig.settle().await;
        assert!(buyer.story(&purchase).await.ends_with("release late_capture refund"));
        assert_eq!(buyer.spent_and_held().await, (0, 0));
    }
    rig.audit().await;
}

#[tokio::test]
async fn an_authorisation_after_a_decline_is_never_captured() {
    let (rig, buyer) = start(rupees()).await;
    let (purchase, order_id) = buyer.at_checkout().await;
    rig.purchases.decline(&buyer.account, &purchase.id).await.unwrap();
    rig.attempt(&order_id, Attempt::Authorised).await;
    rig.hear_razorpay().await;
    rig.pass(100 * HOUR).await;
    assert_eq!((rig.taken().await, buyer.state(&purchase).await), (vec![], Declined));
    let jobs = rig.ops.recent_jobs(&buyer.operator().account).await.unwrap();
    assert!(jobs.iter().all(|(job, _)| job.state == JobState::Done), "{jobs:?}");
    rig.audit().await;
}

#[tokio::test]
async fn a_paid_purchase_outlasts_a_change_of_key() {
    let (rig, buyer) = start(rupees()).await;
    let (purchase, order_id) = buyer.at_checkout().await;
    buyer.call_back(&order_id, &rig.attempt(&order_id, Attempt::Captured).await).await.unwrap();
    rig.razorpay_fault(GetOrder, ExpireToken, u32::MAX);
    rig.pass(0).await;
    rig.pass(HOUR).await;
    rig.world.razorpay.clear_faults();
    rig.settle().await;
    assert_eq!(buyer.state(&purchase).await, Paid);
    rig.audit().await;
}

#[tokio::test]
async fn a_late_payment_is_said_to_be_on_its_way_back_until_its_refund_completes() {
    let (rig, buyer) = start(rupees()).await;
    let (purchase, order_id) = buyer.at_checkout().await;
    rig.purchases.decline(&buyer.account, &purchase.id).await.unwrap();
    rig.razorpay_fault(Refund, RefundPending, 1);
    rig.attempt(&order_id, Attempt::Captured).await;
    rig.hear_razorpay().await;
    let words = buyer.reload(&purchase).await.release_in_words().unwrap();
    assert!(words.ends_with("is being refunded."), "{words}");
}
