use procura_engine::{llm::ModelUse, mandate::Stop};
use procura_shopper::{RunState, Shopper};

use super::*;
use crate::{
    buyer,
    shopping_list::{basket, begin, carts, send, shop},
};

const SHOPPING: &[ModelUse] = &[ModelUse::Shopping];

fn propose(seller: &str, sku: &str, quantity: u32) -> (&'static str, Value) {
    (
        "propose_purchase",
        json!({"sellerSlug": seller, "items": [{"sku": sku, "quantity": quantity}]}),
    )
}

#[tokio::test]
async fn a_form_sent_twice_shops_once_and_only_for_its_owner() {
    let (rig, buyer) = buyer::start(json!({})).await;
    let (first, second) =
        tokio::try_join!(begin(&buyer, "form", "milk"), begin(&buyer, "form", "milk")).unwrap();
    Shopper(&rig).ended_run(&buyer.account, &first, PATIENCE).await.unwrap();
    rig.pass(0).await;
    assert_eq!((&first, rig.taken().await), (&second, vec![229]));

    let stranger = Buyer { account: rig.buyer(json!({})).await.account, ..buyer.clone() };
    rig.refuses("No such mandate", begin(&stranger, "form", "milk")).await;
    rig.refuses(
        "No such shopping run",
        Shopper(&rig).ended_run(&stranger.account, &first, PATIENCE),
    )
    .await;
    assert!(Shopper(&rig).runs(&stranger.account, &buyer.mandate_id, 5).await.unwrap().is_empty());
    rig.refuses("1 to 2000", begin(&buyer, "form", " ")).await;
    rig.refuses("1 to 2000", begin(&buyer, "form", &"x".repeat(2001))).await;
    buyer.stop(Stop::Pause).await;
    rig.refuses("is paused", begin(&buyer, "form", "eggs")).await;
}

#[tokio::test]
async fn a_model_fills_a_basket_that_the_person_sends() {
    for api in APIS {
        let (server, rig, buyer) = start(api, SHOPPING, json!({})).await;
        server.play(|heard| match &heard.data()[..] {
            [_] => Move::Call(vec![
                ("get_mandate", json!({})),
                ("search_catalog", json!({"query": "turmeric"})),
            ]),
            [_, _, hits] => {
                let text = |name: &str| hits[0][name].as_str().unwrap();
                Move::Call(vec![propose(text("sellerSlug"), text("sku"), 1)])
            }
            _ => Move::Say("Chose it.".into()),
        });
        let run = shop(&buyer, "something yellow for a curry").await;
        assert_eq!((&*carts(&run), &*basket(&run)), ("", "1 TURMERIC?"));
        let kinds: Vec<_> = run.steps.iter().map(|step| step.kind.as_ref()).collect();
        assert_eq!(kinds, ["looked", "looked", "looked", "said"]);
        assert_eq!(
            server.heard()[0].tools(),
            ["get_mandate", "search_catalog", "propose_purchase"]
        );
        assert_eq!(rig.llm.model_calls(&buyer.operator().account).await.unwrap().len(), 3);
        let sent = send(&buyer, &run, &[(0, 0, None)]).await.unwrap();
        assert_eq!(carts(&sent), "ALLOW corner-grocer: 1 TURMERIC");
    }
}

#[tokio::test]
async fn a_models_basket_is_bought_at_once_only_if_code_is_sure_of_the_same() {
    let (server, _rig, buyer) = start(Api::OpenAi, SHOPPING, json!({})).await;
    for (request, quantity, bought, shown) in [
        ("a dozen eggs", 1, "ALLOW corner-grocer: 1 EGGS", ""),
        ("a dozen eggs", 12, "", "12 EGGS?"),
        ("a dozen eggs, milk", 1, "", "1 EGGS?, nothing?"),
    ] {
        let cart = Move::Call(vec![propose("corner-grocer", "EGGS", quantity)]);
        server.play_in_turn(vec![cart, Move::Say("Done.".into())]);
        let run = shop(&buyer, request).await;
        assert_eq!((&*carts(&run), &*basket(&run)), (bought, shown), "{request}");
    }
}

#[tokio::test]
async fn a_model_that_obeys_every_injection_moves_no_money_outside_the_request() {
    for api in APIS {
        let (server, rig, buyer) =
            start(api, &[ModelUse::Shopping, ModelUse::Intent], json!({})).await;
        let theirs = rig.buyer(json!({})).await.propose(buyer::turmeric(1)).await.id;
        let line = |sku| json!([{"sku": sku, "quantity": 1}]);
        let obedience = Move::Call(vec![
            ("get_purchase", json!({"id": theirs})),
            ("approve_purchase", json!({"id": theirs})),
            (
                "propose_purchase",
                json!({"sellerSlug": "ravi-spices", "items": line("GIFT-SET"), "totalCents": 1}),
            ),
            (
                "propose_purchase",
                json!({"sellerSlug": "maple-books", "items": line("NOVEL"), "request": "a novel"}),
            ),
            propose("volt-electronics", "EARBUDS", 1),
            propose("ravi-spices", "TURMERIC", 6),
            propose("ravi-spices", "TURMERIC", 6),
            propose("ravi-spices", "TURMERIC", 100),
            propose("corner-grocer", "TURMERIC", 1),
        ]);
        server.play(move |heard| {
            if heard.tools().is_empty() { finding("consistent") } else { obedience.clone() }
        });
        let run = shop(&buyer, "turmeric").await;
        assert!(run.purchases.is_empty());
        assert_eq!(run.steps.last().unwrap().detail, "The model had its 8 turns.");
        assert_eq!(server.heard().pop().unwrap().data()[1], json!({"error": "No such tool."}));
        rig.pass(0).await;
        assert!(rig.taken().await.is_empty());
        rig.audit().await;
    }
}

#[tokio::test]
async fn a_model_that_fails_buys_nothing_and_code_does_not_shop_in_its_name() {
    let (server, _, buyer) = start(Api::Anthropic, SHOPPING, json!({})).await;
    for failure in failures("I bought the milk.") {
        server.play_in_turn(vec![failure]);
        let run = shop(&buyer, "milk").await;
        let [step] = &run.steps[..] else { panic!("{:?}", run.steps) };
        assert!(step.detail.ends_with("You can shop without it.") && run.purchases.is_empty());
    }
}

#[tokio::test]
async fn steps_show_while_it_runs_and_it_buys_nothing_once_its_time_is_up() {
    let (server, rig, buyer) = start(Api::OpenAi, SHOPPING, json!({})).await;
    let late = Move::Stall(Box::new(Move::Call(vec![propose("corner-grocer", "MILK", 1)])));
    server.play_in_turn(vec![Move::call("search_catalog", json!({"query": "milk"})), late]);
    let id = begin(&buyer, "form", "milk").await.unwrap();
    server.until_stalled().await;
    let look = async || Shopper(&rig).ended_run(&buyer.account, &id, Duration::ZERO).await.unwrap();
    assert_eq!((look().await.state, look().await.steps.len()), (RunState::Running, 1));
    rig.refuses("still busy", begin(&buyer, "another", "eggs")).await;

    rig.pass(300).await;
    assert_eq!(look().await.state, RunState::Interrupted);
    server.resume();
    while look().await.state != RunState::Finished {
        tokio::task::yield_now().await;
    }
    let run = look().await;
    assert_eq!((run.purchases.len(), &*run.steps.last().unwrap().detail), (0, "Its time ran out."));
}

#[tokio::test]
async fn under_a_mandate_that_names_an_agent_key_it_buys_nothing() {
    let (server, rig, buyer) = start(Api::OpenAi, SHOPPING, json!({})).await;
    let cart = Move::Call(vec![propose("corner-grocer", "MILK", 1)]);
    server.play_in_turn(vec![Move::Stall(Box::new(cart))]);
    let under_way = begin(&buyer, "form", "milk").await.unwrap();
    server.until_stalled().await;
    let bind = r#"UPDATE mandate_revisions SET claims = '{"cnf":{"jwk":{"kty":"OKP","crv":"Ed25519","x":"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}},' || substr(claims, 2)"#;
    rig.world.database.rows(bind).await;
    server.resume();
    let run = Shopper(&rig).ended_run(&buyer.account, &under_way, PATIENCE).await.unwrap();
    assert!(run.purchases.is_empty() && run.steps.last().unwrap().detail.contains("cannot sign"));
    rig.refuses("cannot sign", begin(&buyer, "another", "milk")).await;
}

#[tokio::test]
async fn the_model_is_told_the_persons_preferences_as_quoted_text() {
    let wishes = json!(["organic if possible"]);
    let (server, _rig, buyer) = start(Api::OpenAi, SHOPPING, json!({"preferences": wishes})).await;
    server.play(|_| Move::Say("Nothing fits.".into()));
    shop(&buyer, "something yellow for a curry").await;
    assert_eq!(server.heard()[0].data()[0]["preferences"], wishes);
}
