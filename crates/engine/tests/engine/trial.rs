//! A draft tried on past carts or on examples, before it is signed.

use procura_engine::purchase::TriedCart;
use procura_gate::Verdict::{self, *};
use serde_json::{Value, json};

use crate::buyer::*;

async fn tried(buyer: &Buyer, fields: Value) -> Vec<TriedCart> {
    let draft = buyer.revision(fields).await;
    buyer.rig.purchases.try_draft(Some(&buyer.account), &draft).await.unwrap()
}

fn verdicts(tried: &[TriedCart]) -> Vec<Verdict> {
    tried.iter().map(|it| it.verdict).collect()
}

#[tokio::test]
async fn past_carts_are_decided_again_in_order() {
    let (rig, buyer) = start(json!({})).await;
    rig.set_clock("2031-03-03T12:00:00Z");
    for order in
        [turmeric(1), turmeric(2), turmeric(1), earbuds(), order("ravi-spices", "NO-SUCH", 1)]
    {
        buyer.buy(order).await;
    }
    rig.set_clock("2031-03-04T12:00:00Z");
    buyer.buy(turmeric(2)).await;
    let records = rig.records().await.len();
    #[rustfmt::skip]
    let cases = [
        (json!({}), [Allow, Allow, Allow, Block, Allow]),
        (json!({"categories": {}}), [Allow, Allow, Allow, Allow, Allow]),
        (json!({"startsAt": "2032-01-01T00:00:00Z"}), [Allow, Allow, Allow, Block, Allow]),
        // A blocked cart uses up nothing, and the limit starts afresh on the second day.
        (json!({"limits": [{"amountCents": 1000, "per": "day", "goods": ["turmeric"]}]}), [Allow, Block, Allow, Block, Allow]),
        (json!({"budget": {"amountCents": 1400, "period": "week"}}), [Allow, Allow, Block, Block, Block]),
        (json!({"merchants": {"askWhenNew": true}}), [Ask, Allow, Allow, Block, Allow]),
        (json!({"schedule": {"days": ["tue"]}}), [Block, Block, Block, Block, Allow]),
    ];
    for (fields, expected) in cases {
        assert_eq!(verdicts(&tried(&buyer, fields.clone()).await), expected, "{fields}");
    }
    assert_eq!(rig.records().await.len(), records);

    let stranger = rig.buyer(json!({})).await;
    let theirs = rig.purchases.try_draft(Some(&stranger.account), &draft("New", json!({}))).await;
    assert!(theirs.unwrap().iter().all(|it| it.sent.is_none()));
}

#[tokio::test]
async fn examples_show_each_verdict_that_the_draft_can_give() {
    let (rig, buyer) = start(json!({})).await;
    let examples = tried(&buyer, json!({"categories": {}, "goods": {"deny": ["coffee"]}})).await;
    let why = |verdict| examples.iter().find(|it| it.verdict == verdict).unwrap().why.clone();
    assert_eq!(why(Allow), None);
    assert!(why(Ask).is_some() && why(Block).unwrap().contains("coffee"), "{examples:?}");

    let always_asks = draft("New", json!({"askAboveCents": 0}));
    let for_nobody = verdicts(&rig.purchases.try_draft(None, &always_asks).await.unwrap());
    assert!(for_nobody.contains(&Ask) && !for_nobody.contains(&Allow));
    let no_shops = draft("New", json!({"currency": "JPY"}));
    assert!(rig.purchases.try_draft(None, &no_shops).await.unwrap().is_empty());
}
