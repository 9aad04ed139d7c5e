//! Whose money pays for a cart in a tree, and what frees it again.

use procura_engine::{
    amount::Cents,
    purchase::{PurchaseState::*, SHARED_APPROVAL_WAIT},
};
use procura_simulator::{Effect::InstrumentDeclined, Operation::Charge, razorpay::Attempt};

use super::*;
use crate::{
    caller::*,
    razorpay::{CHAI, chai},
};

#[tokio::test]
async fn a_tree_three_deep_pays_asks_and_verifies() {
    let family = Family::with_root(json!({"askAboveCents": 2500})).await;
    let Family { rig, sam, .. } = &family;
    assert!(rig.payments.wallet(&sam.account).await.unwrap().is_none());
    assert_eq!(sam.try_buying(turmeric(1)).await, "paid");
    let held = sam.buy(gift_set()).await;
    assert_eq!(family.levels().await, [(450, 4000); 3]);
    assert_eq!(rig.awaited(&held).await, ["Mum"]);
    rig.refuses("someone else's approval", rig.approve_as(&sam.person(), &held)).await;
    rig.approve_as(&family.mum(), &held).await.unwrap();
    rig.pass(0).await;
    assert_eq!(sam.story(&held).await, "decision approval charge capture");
    assert_eq!((family.levels().await, rig.taken().await), ([(4450, 0); 3], vec![450, 4000]));
    assert_eq!(family.kim.spent_and_held().await, (0, 0));
    family.audit().await;
}

#[tokio::test]
async fn only_the_roots_wallet_is_ever_charged() {
    let family = Family::with_root(json!({})).await;
    let Family { rig, sam, .. } = &family;
    rig.link_wallet(&sam.person()).await;
    let allowed = sam.propose(turmeric(1)).await;
    rig.payments.unlink_wallet(&family.mum().account).await.unwrap();
    rig.pass(0).await;
    assert_eq!(sam.state(&allowed).await, Failed);

    let held = sam.buy(turmeric(1)).await;
    assert!(!held.decision.facts.wallet_linked);
    assert_eq!(rig.awaited(&held).await, ["Mum"]);
    rig.refuses("No wallet is saved", rig.approve_as(&family.mum(), &held)).await;
    assert!(rig.taken().await.is_empty());
    family.audit().await;
}

#[tokio::test]
async fn a_paid_call_is_signed_by_the_roots_wallet_for_what_every_level_names() {
    let narrow = call_policy(json!({}));
    let wide = call_policy(json!({"tools": [TOOL, "stocks.quote"]}));
    let family = Family::start([narrow, wide.clone(), wide]).await;
    let Family { rig, sam, .. } = &family;
    let purchase = sam.call(PAYEE, 10_000).await;
    let payer = rig.payments.call_wallet(&family.mum().account).await.unwrap();
    let header = decoded(&header_of(rig, &purchase).unwrap());
    assert_eq!(header["payload"]["authorization"]["from"], json!(payer.clone().unwrap()));
    assert_eq!(rig.payments.call_wallet(&sam.account).await.unwrap(), None);
    let mut settled = response(Some(1));
    settled["payer"] = json!(payer);
    assert!(sam.report(&purchase, settled).await.unwrap().consent().unwrap().settled);

    let mut other = call(PAYEE, 10_000);
    other.tool = "stocks.quote".into();
    assert_eq!(sam.send_call("other", other).await.unwrap().state, Blocked);
    assert_eq!(family.levels().await, [(10_000, 0); 3]);
    family.audit().await;
}

#[tokio::test]
async fn on_razorpay_the_roots_signer_pays_last() {
    let rupees = json!({"currency": "INR"});
    let asking = json!({"currency": "INR", "askAboveCents": 0});
    let family = Family::start([rupees.clone(), rupees, asking]).await;
    let Family { rig, sam, .. } = &family;
    let (mum, held) = (sam.acted_on_by(&family.mum()), sam.propose(chai(1)).await);
    assert_eq!(rig.awaited(&held).await, ["Mum", "Sam"]);
    rig.refuses("whose money it is", sam.open_order(&held)).await;
    rig.refuses("Others must approve", mum.open_order(&held)).await;
    // Even if she approves first, it comes back to her.
    mum.approve(&held).await.unwrap();
    sam.approve(&held).await.unwrap();
    assert_eq!(rig.awaited(&held).await, ["Mum"]);
    let order_id = mum.open_order(&held).await.unwrap();
    rig.purchases.payable(&mum.account, &order_id).await.unwrap();
    rig.refuses("No such order", rig.purchases.payable(&family.kim.account, &order_id)).await;
    mum.call_back(&order_id, &rig.attempt(&order_id, Attempt::Authorised).await).await.unwrap();
    rig.pass(0).await;
    assert_eq!(
        sam.story(&held).await,
        "decision partial_approval partial_approval approval charge capture"
    );
    assert_eq!(family.levels().await, [(CHAI, 0); 3]);
    family.audit().await;
}

#[tokio::test]
async fn with_no_wallet_an_approver_approves_and_the_owner_pays() {
    let rupees = json!({"currency": "INR"});
    let family = Family::start([rupees.clone(), rupees.clone(), rupees]).await;
    let Family { rig, root, sam, kim, .. } = &family;
    root.revise(json!({"currency": "INR", "approvals": [tier(0, 1, &[&kim.person()])]}))
        .await
        .unwrap();
    let (mum, held) = (sam.acted_on_by(&family.mum()), sam.propose(chai(1)).await);
    rig.refuses("whose money it is", kim.open_order(&held)).await;
    rig.approve_as(&kim.person(), &held).await.unwrap();
    assert_eq!(rig.awaited(&held).await, ["Mum"]);
    let order_id = mum.open_order(&held).await.unwrap();
    mum.call_back(&order_id, &rig.attempt(&order_id, Attempt::Authorised).await).await.unwrap();
    rig.pass(0).await;
    assert_eq!(sam.state(&held).await, Paid);
    family.audit().await;
}

#[tokio::test]
async fn another_approval_does_not_spoil_a_checkout_that_is_under_way() {
    let family = Family::start([json!({}), json!({"askAboveCents": 0}), json!({})]).await;
    let Family { rig, root, sam, kim, .. } = &family;
    let either = tier(0, 1, &[&family.mum(), &kim.person()]);
    root.revise(json!({"approvals": [either]})).await.unwrap();
    let (mum, held) = (sam.acted_on_by(&family.mum()), sam.propose(turmeric(1)).await);
    let order_id = mum.open_checkout(&held).await;
    rig.approve_as(&kim.person(), &held).await.unwrap();
    rig.world.paypal.approve_order(&order_id).await.unwrap();
    rig.purchases.finish_checkout(&mum.account, &held.id, &order_id).await.unwrap();
    rig.pass(0).await;
    assert_eq!(sam.state(&held).await, Paid);
    family.audit().await;
}

#[tokio::test]
async fn releases_and_refunds_free_every_level() {
    let limits = json!([{"amountCents": 4450, "per": "week", "categories": ["spices"]}]);
    let strict = json!({"askAboveCents": 2500, "limits": limits, "maxPurchases": 2});
    let family = Family::start([strict.clone(), strict, json!({})]).await;
    let Family { rig, sam, .. } = &family;
    let paid = sam.buy(turmeric(1)).await;

    // Each of these fits only if the one before was freed.
    let declined = sam.buy(gift_set()).await;
    rig.purchases.decline(&family.mum().account, &declined.id).await.unwrap();
    let failed = sam.buy(gift_set()).await;
    rig.fault(Charge, InstrumentDeclined, 1);
    rig.approve_as(&family.mum(), &failed).await.unwrap();
    rig.pass(0).await;
    let access = sam.access().await;
    rig.settlement.accept_order(&access, &paid.id).await.unwrap();
    let expired = sam.buy(gift_set()).await;
    rig.pass(SHARED_APPROVAL_WAIT.as_secs()).await;
    for (purchase, state) in [(declined, Declined), (failed, Failed), (expired, Expired)] {
        assert_eq!(sam.state(&purchase).await, state);
    }
    assert_eq!(family.levels().await, [(450, 0); 3]);

    rig.settlement.refund_order(&access, &paid.id, Some(Cents(100)), Some("part")).await.unwrap();
    rig.settle().await;
    assert_eq!(family.levels().await, [(350, 0); 3]);
    rig.settlement.refund_order(&access, &paid.id, None, None).await.unwrap();
    rig.settle().await;
    assert_eq!(family.levels().await, [(0, 0); 3]);
    assert_eq!(family.kim.try_buying(turmeric(1)).await, "paid");
    family.audit().await;
}
