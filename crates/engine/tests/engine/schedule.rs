//! Start dates, weekdays, hours and away dates, on the mandate's own clock.

use procura_engine::purchase::PurchaseState::*;
use serde_json::json;

use crate::{buyer::*, rig::HOUR};

#[tokio::test]
async fn a_mandate_buys_only_when_its_own_clock_allows() {
    let (rig, buyer) = start(json!({
        "timeZone": "America/Los_Angeles", "startsAt": "2027-01-18T10:00:00-08:00",
        "schedule": {
            "days": ["mon", "fri"], "from": "09:00", "until": "17:00",
            "except": [{"from": "2027-01-25", "until": "2027-01-29"}],
        },
    }))
    .await;
    assert_eq!(buyer.forbidden("ravi-spices", "TURMERIC").await, None, "the item is not at fault");
    for (now, expected) in [
        ("2027-01-18T09:59:59-08:00", "blocked not_started"),
        ("2027-01-18T10:00:00-08:00", "paid"),
        ("2027-01-18T16:59:59.999-08:00", "paid"),
        ("2027-01-18T17:00:00-08:00", "blocked wrong_hour"),
        ("2027-01-21T16:30:00-08:00", "blocked wrong_day"),
        ("2027-01-22T08:59:59-08:00", "blocked wrong_hour"),
        ("2027-01-22T16:30:00-08:00", "paid"),
        ("2027-01-25T09:00:00-08:00", "blocked away"),
        ("2027-01-29T16:30:00-08:00", "blocked away"),
        ("2027-03-15T09:00:00-07:00", "paid"),
    ] {
        rig.set_clock(now);
        assert_eq!(buyer.try_buying(turmeric(1)).await, expected, "{now}");
    }
    rig.audit().await;
}

#[tokio::test]
async fn a_cart_that_was_sent_in_time_can_be_approved_after_hours() {
    let fields = json!({"timeZone": "Asia/Tokyo", "schedule": {"from": "09:00", "until": "22:00"}});
    let (rig, buyer) = start(fields.clone()).await;
    let held = buyer.propose(gift_set()).await;
    rig.pass(2 * HOUR).await;
    assert_eq!(buyer.try_buying(turmeric(1)).await, "blocked wrong_hour");
    buyer.sign(buyer.revision(fields).await).await.unwrap();
    buyer.approve(&held).await.unwrap();
    rig.pass(0).await;
    assert_eq!(buyer.state(&held).await, Paid);
    rig.audit().await;
}

#[tokio::test]
async fn a_revision_that_starts_later_or_shuts_the_carts_hour_releases_it() {
    let (rig, buyer) = start(json!({})).await;
    for fields in
        [json!({"startsAt": "2027-02-01T00:00:00Z"}), json!({"schedule": {"from": "13:00"}})]
    {
        let held = buyer.propose(gift_set()).await;
        buyer.sign(buyer.revision(fields).await).await.unwrap();
        assert_eq!(buyer.state(&held).await, Cancelled);
        buyer.sign(buyer.revision(json!({})).await).await.unwrap();
    }
    rig.audit().await;
}
