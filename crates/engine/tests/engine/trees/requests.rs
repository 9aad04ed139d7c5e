//! Asking for more.

use procura_engine::{amount::Cents, mandate::Stop};
use serde_json::json;

use super::*;

#[tokio::test]
async fn only_the_holder_asks_and_only_the_giver_refuses() {
    let family = Family::with_root(json!({})).await;
    let (rig, mum, id) = (&family.rig, family.mum().account, &family.allowance.mandate_id);
    let (sam, kim) = (&family.sam.account, &family.kim.account);
    let ask = |who, cents, reason| rig.mandates.ask_for_more(who, id, Cents(cents), reason);
    rig.refuses("Only someone who was given", ask(&mum, 500, "Mine")).await;
    rig.refuses("mandate", ask(kim, 500, "His")).await;
    for cents in [0, -1, i64::MAX] {
        rig.refuses("must be above 0", ask(sam, cents, "Odd")).await;
    }
    rig.refuses("one line", ask(sam, 500, " ")).await;
    ask(sam, 500, "A book").await.unwrap();
    rig.refuses("asked already", ask(sam, 900, "Two books")).await;

    let budget = family.allowance.mandate().await;
    assert!(rig.mandates.budget_request(kim, &budget).await.unwrap().is_none());
    rig.refuses("mandate", rig.mandates.close_request(kim, id)).await;
    rig.mandates.close_request(&mum, id).await.unwrap();
    assert!(rig.mandates.budget_request(sam, &budget).await.unwrap().unwrap().refused);
    assert!(rig.mandates.requests_to(&mum, 9).await.unwrap().is_empty());

    ask(sam, 900, "Two books").await.unwrap();
    family.allowance.stop(Stop::Revoke).await;
    assert!(rig.mandates.budget_request(sam, &budget).await.unwrap().is_none());
    rig.refuses("cannot be raised", ask(sam, 500, "Again")).await;
}

#[tokio::test]
async fn granting_raises_the_largest_purchase_only_where_it_was_the_budget() {
    for (fields, largest) in [(json!({}), 100_500), (json!({"perPurchaseMaxCents": 700}), 700)] {
        let family = Family::start([json!({}), fields, json!({})]).await;
        let (mandates, mum, allowance) = (&family.rig.mandates, family.mum(), &family.allowance);
        let sam = &family.sam.account;
        mandates.ask_for_more(sam, &allowance.mandate_id, Cents(500), "A book").await.unwrap();
        // A revision that raises nothing is no answer.
        allowance.sign(allowance.mandate().await.same_again()).await.unwrap();
        let request = mandates.requests_to(&mum.account, 9).await.unwrap().remove(0);

        let raised = allowance.sign(request.granted(&allowance.mandate().await)).await.unwrap();
        let policy = raised.mandate.policy();
        assert_eq!((policy.budget.amount_cents, policy.per_purchase_max_cents), (100_500, largest));
        assert!(mandates.budget_request(sam, &raised.mandate).await.unwrap().is_none());
        family.audit().await;
    }
}
