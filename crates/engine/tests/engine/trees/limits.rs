//! A mandate never exceeds one above it, whatever it says itself.

use futures_util::future::join_all;
use procura_engine::purchase::PurchaseState::*;

use super::*;
use crate::rig::HOUR;

#[tokio::test]
async fn what_siblings_buy_counts_together_against_every_kind_of_limit() {
    for (fields, third) in [
        (json!({"budget": monthly(1349)}), Blocked),
        (json!({"maxPurchases": 2}), Blocked),
        (json!({"velocity": {"windowHours": 1, "maxPurchases": 2}}), Blocked),
        (json!({"velocity": {"windowHours": 1, "maxAmountCents": 1349}}), Blocked),
        (json!({"limits": [{"amountCents": 1349, "per": "day", "goods": ["turmeric"]}]}), Blocked),
        (json!({"limits": [{"maxPurchases": 2, "per": "week", "eachMerchant": true}]}), Blocked),
        (json!({"askAboveCents": 1349}), AwaitingApproval),
    ] {
        let family = Family::with_root(fields.clone()).await;
        let Family { sam, kim, .. } = &family;
        assert_eq!(sam.buy(turmeric(1)).await.state, Paid, "{fields}");
        assert_eq!(kim.propose(turmeric(1)).await.state, Paying, "{fields}");
        // A new mandate starts no new count.
        let fresh = family.allowance.agent("Fresh", json!({})).await;
        assert_eq!(fresh.buy(turmeric(1)).await.state, third, "{fields}");
        family.audit().await;
    }
}

#[tokio::test]
async fn what_is_left_of_a_budgets_limits_counts_all_beneath_it() {
    let family = Family::with_root(json!({
        "limits": [{"maxPurchases": 3, "per": "week"}],
        "velocity": {"windowHours": 1, "maxPurchases": 4}, "maxPurchases": 5,
    }))
    .await;
    family.sam.buy(turmeric(1)).await;
    family.kim.propose(turmeric(1)).await;
    let root = family.root.mandate().await;
    let standings = family.rig.purchases.limit_standings(&root).await.unwrap();
    let left = standings.iter().map(|it| it.remaining_purchases.unwrap());
    assert_eq!(Vec::from_iter(left), [1, 2, 3]);
    family.audit().await;
}

#[tokio::test]
async fn a_rule_at_any_level_decides_the_cart() {
    let family = Family::with_root(json!({})).await;
    let Family { root, allowance, sam, .. } = &family;
    for level in [root, allowance] {
        for (fields, state) in [
            (json!({"categories": {"deny": ["spices"]}}), Blocked),
            (json!({"goods": {"deny": ["turmeric"]}}), Blocked),
            (json!({"merchants": {"deny": ["ravi-spices"]}}), Blocked),
            (json!({"merchants": {"allow": ["maple-books"]}}), Blocked),
            (json!({"perPurchaseMaxCents": 449}), Blocked),
            (json!({"schedule": {"days": ["sun"]}}), Blocked),
            // It is noon in the child's zone.
            (json!({"schedule": {"until": "17:00"}, "timeZone": "Asia/Kolkata"}), Blocked),
            (json!({"startsAt": "2027-02-01T00:00:00Z"}), Blocked),
            (json!({"merchants": {"askWhenNew": true}}), AwaitingApproval),
        ] {
            level.revise(fields.clone()).await.unwrap();
            assert_eq!(sam.buy(turmeric(1)).await.state, state, "{fields}");
        }
        level.revise(json!({})).await.unwrap();
    }
    family.audit().await;
}

#[tokio::test]
async fn each_level_counts_in_its_own_period_and_a_new_limit_counts_what_came_before() {
    let hourly = json!({"budget": {"amountCents": 450, "period": "hour"}});
    let family = Family::start([json!({}), hourly, json!({})]).await;
    let Family { rig, root, sam, kim, .. } = &family;
    assert_eq!(sam.try_buying(turmeric(1)).await, "paid");
    assert_eq!(sam.try_buying(turmeric(1)).await, "blocked budget_above");
    rig.pass(HOUR).await;
    assert_eq!(sam.try_buying(turmeric(1)).await, "paid");
    assert_eq!(family.levels().await, [(900, 0), (450, 0), (900, 0)]);

    let limits = json!([{"amountCents": 1350, "per": "day", "categories": ["spices"]}]);
    let budget = json!({"amountCents": 9000, "period": "week"});
    root.revise(json!({"limits": limits, "budget": budget})).await.unwrap();
    assert_eq!(kim.try_buying(turmeric(1)).await, "paid");
    assert_eq!(kim.try_buying(turmeric(1)).await, "blocked budget_above");
    family.audit().await;
}

#[tokio::test]
async fn a_cart_that_the_buyer_approved_still_counts_as_unasked_above() {
    let asks = |cents: i64| json!({"askAboveCents": cents});
    let family = Family::start([json!({}), asks(800), asks(0)]).await;
    let Family { rig, sam, .. } = &family;
    let first = sam.propose(turmeric(1)).await;
    assert_eq!(rig.awaited(&first).await, ["Sam"]);
    sam.approve(&first).await.unwrap();
    assert_eq!(rig.awaited(&sam.buy(turmeric(1)).await).await, ["Mum", "Sam"]);
    family.audit().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_carts_from_ten_siblings_on_two_servers_fill_room_for_three() {
    let family = Family::with_root(json!({"budget": monthly(3 * 450)})).await;
    let servers = [family.rig.clone(), family.rig.another().await];
    let mut carts = Vec::new();
    let mut siblings = Vec::new();
    for number in 0..10 {
        siblings.push(family.root.agent(&format!("Agent {number}"), json!({})).await);
    }
    for sibling in &siblings {
        for rig in servers.iter().cycle().take(20) {
            let buyer = Buyer { rig: rig.clone(), ..sibling.clone() };
            carts.push(tokio::spawn(async move { buyer.propose(turmeric(1)).await.state }));
        }
    }
    let states = Vec::from_iter(join_all(carts).await.into_iter().map(Result::unwrap));
    let count = |state| states.iter().filter(|it| **it == state).count();
    assert_eq!((count(Paying), count(Blocked)), (3, 197));
    family.rig.pass(0).await;
    assert_eq!(family.rig.taken().await, [450; 3]);
    family.audit().await;
}
