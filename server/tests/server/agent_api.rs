use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::running::*;

#[tokio::test]
async fn each_verdict_has_its_status_and_its_fields() {
    let server = Server::demo();
    let buyer = server.usual_buyer().await;
    let cases = [
        ("ravi-spices", "TURMERIC", 30, 201, "ALLOW", "paid"),
        ("ravi-spices", "GIFT-SET", 0, 202, "ASK", "awaiting_approval"),
        ("volt-electronics", "EARBUDS", 30, 403, "BLOCK", "blocked"),
        ("ravi-spices", "NO-SUCH-SKU", 0, 403, "BLOCK", "blocked"),
    ];
    for (seller, sku, wait, status, verdict, state) in cases {
        let (got, purchase) =
            answer(server.propose(&buyer, sku, wait).json(&order(seller, sku))).await;
        assert_eq!(
            (got, &purchase["verdict"], &purchase["state"]),
            (status, &json!(verdict), &json!(state))
        );
        assert_eq!(purchase["outcomes"].as_array().unwrap().len(), 12);
        assert_eq!(purchase.get("receiptJws").is_some(), state == "paid");
        assert_eq!(purchase.get("approvalUrl").is_some(), verdict == "ASK");
        let path = format!("/purchase/{}", purchase["id"].as_str().unwrap());
        assert_eq!(answer(server.get(&path).bearer_auth(&buyer.token)).await, (200, purchase));
        assert_eq!(
            answer(server.get(&path).bearer_auth(server.usual_buyer().await.token)).await.0,
            404
        );
    }
    let (_, mandate) = answer(server.get("/mandate").bearer_auth(&buyer.token)).await;
    assert_eq!(
        ["spentCents", "heldCents", "remainingCents"].map(|name| mandate[name].clone()),
        [450, 4000, 1550]
    );
}

#[tokio::test]
async fn twenty_carts_at_once_get_three_and_one_key_buys_once() {
    let server = Server::demo();
    let policy = json!({ "policy": { "currency": "USD", "budget": { "amountCents": 1350, "period": "once" } } });
    let cart = order("ravi-spices", "TURMERIC");
    for (distinct_keys, allowed, spent) in [(20, 3, 1350), (1, 20, 450)] {
        let buyer = server.buyer(policy.clone()).await;
        let send = |n: u32| {
            answer(server.propose(&buyer, &(n % distinct_keys).to_string(), 30).json(&cart))
        };
        let answers = join_all((0..20).map(send)).await;
        assert_eq!(answers.iter().filter(|(status, _)| *status == 201).count(), allowed);
        assert_eq!(answers.iter().filter(|(status, _)| *status == 403).count(), 20 - allowed);
        assert_eq!(
            answer(server.get("/mandate").bearer_auth(&buyer.token)).await.1["spentCents"],
            spent
        );
        assert_eq!(
            answer(server.propose(&buyer, "0", 0).json(&order("ravi-spices", "CUMIN"))).await.0,
            422
        );
    }
}

#[tokio::test]
async fn bad_input_names_its_field_and_changes_nothing() {
    let server = Server::demo();
    let buyer = server.usual_buyer().await;
    let propose = |body: &str| server.propose(&buyer, "key", 0).body(body.to_owned());
    let line = |fields: &str| {
        propose(&format!(
            r#"{{"sellerSlug":"ravi-spices","items":[{{"sku":"TURMERIC",{fields}}}]}}"#
        ))
    };
    let demo = |body: Value| server.post("/api/demo/mandates").json(&body);
    let policy = |name: &str, value: Value| {
        let mut policy =
            json!({ "currency": "USD", "budget": { "amountCents": 1, "period": "day" } });
        policy[name] = value;
        demo(json!({ "policy": policy }))
    };
    let cart = order("ravi-spices", "TURMERIC");
    let cases = [
        (line(r#""quantity":0"#), 400, "items[0].quantity"),
        (line(r#""quantity":1.5"#), 400, "items[0].quantity"),
        (line(r#""quantity":-1"#), 400, "items[0].quantity"),
        (line(r#""quantity":1,"priceCents":1"#), 400, "priceCents"),
        (propose(r#"{"sellerSlug":"ravi-spices","items":[]}"#), 400, "items"),
        (propose(r#"{"items":[]}"#), 400, "sellerSlug"),
        (propose("{"), 400, "not JSON"),
        (propose(&format!("{cart} x")), 400, "not JSON"),
        (propose(&" ".repeat(64 * 1024 + 1)), 413, "64 KiB"),
        (server.post("/purchase").bearer_auth(&buyer.token).json(&cart), 400, "Idempotency-Key"),
        (server.post("/purchase?wait=soon").bearer_auth(&buyer.token).json(&cart), 400, "wait"),
        (server.post("/purchase").json(&cart), 401, "Authorization"),
        (server.post("/purchase").bearer_auth("wrong").json(&cart), 401, "token"),
        (server.get("/api/seller/orders").bearer_auth(&buyer.token), 401, "seller token"),
        (server.request(Method::DELETE, "/purchase"), 405, "method"),
        (server.get("/api/nowhere"), 404, "route"),
        (server.get("/api/sellers/%00/catalog"), 404, "seller"),
        (demo(json!({})), 400, "text or policy"),
        (demo(json!({ "text": "$100 a month, organic only" })), 400, "organic"),
        (policy("currency", json!("XYZ")), 400, "policy.currency"),
        (policy("timeZone", json!("Mars/Olympus")), 400, "timeZone"),
        (policy("askAboveCents", json!(-1)), 400, "askAboveCents"),
        (policy("discount", json!(1)), 400, "discount"),
    ];
    for (request, status, words) in cases {
        let (got, body) = answer(request).await;
        assert!(
            got == status && body["error"]["message"].as_str().unwrap().contains(words),
            "{words}: {got} {body}"
        );
    }
    let (_, ledger) = text(server.get("/ledger.csv").header("cookie", &buyer.cookie)).await;
    assert_eq!(ledger.lines().count(), 1, "{ledger}");
}

#[tokio::test]
async fn a_killed_server_comes_back_with_its_keys_sessions_wallets_and_purchases() {
    let mut server = Server::demo();
    let buyer = server.usual_buyer().await;
    let first = server.paid(&buyer, "first").await;
    server.restart_with(&["--demo"]);
    assert_eq!(server.paid(&buyer, "first").await["receiptJws"], first["receiptJws"]);
    server.paid(&buyer, "second").await;
    let presented =
        json!({ "jws": first["receiptJws"], "cart": first["cart"], "sellerSlug": "ravi-spices" });
    assert_eq!(answer(server.post("/api/receipts/verify").json(&presented)).await.1["ok"], true);
    assert_eq!(
        text(server.get("/ledger.csv").header("cookie", &buyer.cookie)).await.1.lines().count(),
        3
    );
}

#[tokio::test]
async fn the_agent_guide_runs_as_written() {
    let server = Server::demo();
    let (_, guide) = text(server.get("/agents.md")).await;
    let script: String =
        guide.split("```sh").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let run = tokio::process::Command::new("sh")
        .args(["-ec", &script])
        .env("no_proxy", "localhost")
        .output()
        .await
        .unwrap();
    let printed: Vec<Value> =
        serde_json::Deserializer::from_slice(&run.stdout).into_iter().map(Result::unwrap).collect();
    assert_eq!(printed[0]["remainingCents"], 6000);
    assert_eq!(printed[1]["results"][0]["sku"], "TURMERIC");
    assert_eq!(printed[2]["seller"]["slug"], "ravi-spices");
    assert_eq!(printed[3]["state"], "paid");
}

#[tokio::test]
async fn every_route_and_reference_in_the_openapi_document_exists() {
    let server = Server::demo();
    let (_, spec) = answer(server.get("/openapi.json")).await;
    assert!(spec["paths"]["/purchase"]["post"]["responses"]["202"].is_object());
    for (path, methods) in spec["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let (status, body) =
                text(server.request(method.to_uppercase().parse().unwrap(), path)).await;
            assert!(
                status < 500 && status != 405 && !body.contains("No such route"),
                "{method} {path}: {body}"
            );
        }
    }
    for reference in spec.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(spec.pointer(pointer).is_some(), "{pointer}");
    }
}

#[tokio::test]
async fn a_client_past_the_rate_limit_is_told_when_to_return() {
    let server = Server::start(&["--rate-limit", "1"]);
    assert_eq!(text(server.get("/llms.txt")).await.0, 200);
    let refused = server.get("/llms.txt").send().await.unwrap();
    assert_eq!(refused.status(), 429);
    assert!(refused.headers().contains_key("retry-after"));
    assert_eq!(text(server.get("/healthz")).await.0, 200);
}

#[tokio::test]
async fn a_text_that_leaves_a_question_open_is_refused_with_choices_that_work() {
    let server = Server::demo();
    let send =
        |text: &Value| answer(server.post("/api/demo/mandates").json(&json!({ "text": text })));
    let (_, refusal) = send(&json!("$100 a month, organic only")).await;
    let choices = refusal["error"]["choices"].as_array().unwrap();
    assert!((1..=3).contains(&choices.len()));
    for choice in choices {
        assert_eq!(send(&choice["text"]).await.0, 201, "{choice}");
    }
}

#[tokio::test]
async fn a_demo_mandate_draws_on_the_one_whose_token_it_gives() {
    let server = Server::demo();
    let parent = server.buyer(json!({ "text": "$7.77 a month" })).await;
    let body = json!({ "text": "$50 a month", "parentToken": parent.token });
    let (first, second) = (server.buyer(body.clone()).await, server.buyer(body).await);
    server.paid(&first, "1").await;
    let cart = order("ravi-spices", "TURMERIC");
    let (status, refused) = text(server.propose(&second, "1", 0).json(&cart)).await;
    assert!(status == 403 && !refused.contains("$7.77") && !refused.contains("$3.27"), "{refused}");
    for (buyer, draws, left) in [(&parent, false, 327), (&second, true, 5000)] {
        let (_, mandate) = answer(server.get("/mandate").bearer_auth(&buyer.token)).await;
        assert_eq!(
            (&mandate["drawsOnBudget"], &mandate["remainingCents"]),
            (&json!(draws), &json!(left))
        );
        assert_eq!(mandate.get("stoppedAbove"), None);
    }
    let unknown = json!({ "text": "$50 a month", "parentToken": "procura_agent_unknown" });
    assert_eq!(answer(server.post("/api/demo/mandates").json(&unknown)).await.0, 401);
}
