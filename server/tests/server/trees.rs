//! Every JSON route and download that takes a mandate's or a purchase's id, as each kind of person
//! in a tree of demo buyers.

use procura_testkit::Passkey;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::running::*;

fn policy() -> Value {
    json!({"currency": "USD", "budget": {"amountCents": 6000, "period": "month"}})
}

impl Server {
    async fn buyer_under(&self, parent: &Buyer) -> Buyer {
        self.buyer(json!({"policy": policy(), "parentToken": parent.token})).await
    }

    /// Gives the approver a passkey, and has the root ask them about everything.
    async fn name_approver(&self, root: &Buyer, approver: &Buyer) {
        let (passkey, cookie) = (Passkey::es256(), &approver.cookie);
        let (_, begun) = answer(self.action(cookie, "/actions/begin-adding-passkey", &[])).await;
        let credential = passkey.register(self.ceremony(&begun["publicKey"]["challenge"]));
        let fields =
            [("ceremony", begun["ceremony"].as_str().unwrap()), ("credential", &credential)];
        assert_eq!(text(self.action(cookie, "/actions/add-passkey", &fields)).await.0, 303);

        let mut policy = policy();
        policy["approvals"] =
            json!([{"aboveCents": 0, "need": 1, "approvers": [[passkey.public_key().id()]]}]);
        let replaces = json!({"id": root.mandate_id, "revision": 1});
        let draft =
            json!({"agentName": "Root", "policy": policy, "replaces": replaces}).to_string();
        let revise = self.action(&root.cookie, "/actions/confirm-mandate", &[("draft", &draft)]);
        assert_eq!(text(revise).await.0, 303);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_route_tells_only_those_who_may_know() {
    let server = Server::demo();
    let parent = server.buyer(json!({"policy": policy()})).await;
    let own = server.buyer_under(&parent).await;
    let (child, sibling) = (server.buyer_under(&own).await, server.buyer_under(&parent).await);
    let (approver, stranger) = (server.buyer_under(&parent).await, server.usual_buyer().await);
    server.name_approver(&parent, &approver).await;
    let cart = server.propose(&own, "key", 0).json(&order("ravi-spices", "TURMERIC"));
    let (_, held) = answer(cart).await;
    assert_eq!(held["state"], "awaiting_approval");
    let people = [
        ("parent", &parent),
        ("self", &own),
        ("child", &child),
        ("sibling", &sibling),
        ("approver", &approver),
        ("stranger", &stranger),
    ];

    // Those whose answer differs from the one for an id that does not exist.
    let told = async |id: &str, request: &dyn Fn(&Buyer, &str) -> RequestBuilder| {
        let mut told = Vec::new();
        for (role, person) in people {
            let reply = async |id| {
                let response = request(person, id).send().await.unwrap();
                // A redirect's message is in a cookie.
                let message = response.headers().get("set-cookie").cloned();
                let (status, body) = (response.status().as_u16(), response.text().await.unwrap());
                assert!(status < 500, "{role}: {body}");
                (status, message, body.to_lowercase().contains("turmeric"))
            };
            if reply(id).await != reply("00000000-0000-4000-8000-000000000000").await {
                told.push(role);
            }
        }
        told.join(" ")
    };
    let (mandate, root, purchase) =
        (&*own.mandate_id, &*parent.mandate_id, held["id"].as_str().unwrap());
    for (path, id, expected) in [
        ("/mandates/{id}/bundle", mandate, "parent self"),
        ("/mandates/{id}/bundle", root, "parent"),
        ("/mandates/{id}/trust.json", mandate, "parent self"),
        ("/mandates/{id}/trust.json", root, "parent"),
        ("/ledger.csv?mandate={id}", mandate, "parent self"),
        ("/approvals/{id}/return?token=other", purchase, "parent self approver"),
        ("/approvals/{id}/cancel?token=other", purchase, "parent self approver"),
        ("/purchase/{id}", purchase, "self"),
    ] {
        let get = |who: &Buyer, id: &str| {
            let request = server.get(&path.replace("{id}", id));
            request.header("cookie", &who.cookie).bearer_auth(&who.token)
        };
        assert_eq!(told(id, &get).await, expected, "{path}");
    }
    let report = |who: &Buyer, id: &str| {
        let request = server.post(&format!("/purchase/{id}/settlement")).bearer_auth(&who.token);
        request.json(&json!({"response": {}}))
    };
    assert_eq!(told(purchase, &report).await, "self");
    let by_mcp = |who: &Buyer, id: &str| {
        let params = json!({"name": "get_purchase", "arguments": {"id": id}});
        let request = server.post("/mcp").bearer_auth(&who.token);
        let request = request.header("accept", "application/json, text/event-stream");
        request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
    };
    assert_eq!(told(purchase, &by_mcp).await, "self");

    let pause = [("id", root), ("change", "pause")];
    text(server.action(&parent.cookie, "/actions/change-status", &pause)).await;
    let (_, standing) = answer(server.get("/mandate").bearer_auth(&child.token)).await;
    assert_eq!(standing["status"], "paused");
    server.verified_log();
}
