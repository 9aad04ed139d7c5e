//! Seeded runs of carts, answers, pauses and faults in orders that no one would think to write.

use std::collections::BTreeSet;

use procura_engine::{Error, PurchaseState, StatusChange};
use procura_simulator::{Effect::*, Operation::Charge};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::{buyer::*, rig::HOUR};

#[tokio::test]
async fn the_log_the_tables_and_paypal_agree_after_any_history() {
    let mut endings = BTreeSet::new();
    for seed in 0..3 {
        let fields =
            json!({"budget": {"amountCents": 9000, "period": "day"}, "askAboveCents": 1500});
        let (rig, buyer) = start(fields).await;
        let (mut random, mut purchases) = (StdRng::seed_from_u64(seed), Vec::new());
        for _ in 0..60 {
            purchases.push(buyer.propose(turmeric(random.random_range(1..5))).await);
            let id =
                &purchases.iter().rev().take(3).collect::<Vec<_>>().choose(&mut random).unwrap().id;
            let mut answer = Ok(());
            match random.random_range(0..12) {
                0..3 => answer = rig.approve(&buyer.account, id, None).await,
                3 => answer = rig.decline(&buyer.account, id).await,
                4 => {
                    buyer.set_status(StatusChange::Pause).await;
                    buyer.set_status(StatusChange::Resume).await;
                }
                5..8 => {
                    let effects =
                        [LoseRequest, LoseReply, ServerErrorAfter, RateLimit, CaptureDeclined];
                    rig.fault(Charge, *effects.choose(&mut random).unwrap(), 1);
                    rig.pass(1).await;
                }
                _ => rig.pass(random.random_range(0..2 * HOUR)).await,
            }
            assert!(matches!(answer, Ok(()) | Err(Error::Conflict(_))), "seed {seed}: {answer:?}");
            let (spent, held) = buyer.spent_and_held().await;
            assert!(spent + held <= 9000, "seed {seed}");
        }
        rig.world.paypal.clear_faults();
        rig.pass(60).await;
        rig.pass(3 * HOUR).await;
        rig.audit().await;
        for purchase in &purchases {
            endings.insert(buyer.state(purchase).await.as_ref().to_owned());
        }
    }
    let settled =
        PurchaseState::ALL.iter().filter(|it| !it.holds() && **it != PurchaseState::Refunded);
    assert_eq!(endings, settled.map(|state| state.as_ref().to_owned()).collect());
}
