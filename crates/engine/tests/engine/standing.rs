//! What is left of each limit, and when a mandate can be used.

use serde_json::json;

use crate::buyer::*;

#[tokio::test]
async fn each_limit_says_what_is_left_and_when_it_starts_afresh() {
    let (rig, buyer) = start(json!({
        "limits": [
            {"amountCents": 2000, "per": "day", "categories": ["spices"], "eachMerchant": true},
            {"amountCents": 900, "per": "item", "then": "ask"},
        ],
        "velocity": {"windowHours": 2, "maxPurchases": 3, "maxAmountCents": 5000}, "maxPurchases": 9,
    }))
    .await;
    let standings =
        async || json!(rig.purchases.limit_standings(&buyer.mandate().await).await.unwrap());
    rig.set_clock("2031-03-03T12:00:00Z");
    let first = buyer.buy(turmeric(2)).await;
    buyer.buy(order("corner-grocer", "MILK", 1)).await;
    let now = standings().await;
    let left = |row: usize| {
        (
            now[row]["field"].as_str().unwrap(),
            now[row]["remainingCents"].as_i64(),
            now[row]["remainingPurchases"].as_i64(),
        )
    };
    assert_eq!(
        [0, 1, 2, 3, 4].map(left),
        [
            ("limits[0]", Some(2000), None),
            ("limits[0]", Some(1100), None),
            ("limits[1]", None, None),
            ("velocity", Some(3871), Some(1)),
            ("maxPurchases", None, Some(7)),
        ]
    );
    assert_eq!(now[1]["seller"]["name"], first.seller_name());
    assert_eq!(now[1]["description"], "$20.00 a day on spices at each seller");
    assert_eq!(now[1]["resetsAt"], "2031-03-04T00:00:00Z");
    assert_eq!(now[3]["easesAt"], json!(first.decided_at() + jiff::SignedDuration::from_hours(2)));

    rig.set_clock("2031-03-04T00:00:00Z");
    let next_day = standings().await;
    assert_eq!(next_day.as_array().unwrap().len(), 4);
    assert_eq!(next_day[2]["remainingPurchases"], 3);
}

#[tokio::test]
async fn a_mandate_says_why_it_cannot_be_used_yet() {
    let hours = json!({"from": "09:00", "until": "17:00"});
    let (_rig, buyer) = start(json!({"startsAt": "2031-03-03T00:00:00Z", "schedule": hours})).await;
    let mandate = buyer.mandate().await;
    let why = |now: &str| mandate.why_not_now(now.parse().unwrap()).unwrap();
    assert!(why("2031-03-02T12:00:00Z").unwrap().contains("starts on 3 March 2031"));
    assert!(why("2031-03-03T08:59:00Z").unwrap().contains("from 09:00 until 17:00"));
    assert_eq!(why("2031-03-03T09:00:00Z"), None);
}

#[tokio::test]
async fn an_hours_burn_down_has_a_step_for_each_minute_that_had_a_purchase() {
    let (rig, buyer) = start(json!({"budget": {"amountCents": 6000, "period": "hour"}})).await;
    for time in ["2031-03-03T12:00:00Z", "2031-03-03T12:01:00Z", "2031-03-03T12:02:00Z"] {
        rig.set_clock(time);
        buyer.buy(turmeric(1)).await;
    }
    let chart = rig.purchases.burn_down(&buyer.mandate().await).await.unwrap();
    assert_eq!(
        (chart.steps.len(), chart.span.end.to_string().as_str()),
        (3, "2031-03-03T13:00:00Z")
    );
}
