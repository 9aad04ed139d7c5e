//! Clients for a running server.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

pub use crate::process::{Server, procura};

pub const WORDS: &str = "$60 a month on groceries and spices, ask me above $25, never electronics";

/// A demo buyer, with an agent and a signed-in browser.
pub struct Buyer {
    pub mandate_id: String,
    pub token: String,
    pub cookie: String,
}

impl Server {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
    }

    /// A server function, as one of our own pages would call it.
    pub fn action(&self, cookie: &str, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.post(path).header("origin", &self.origin).header("cookie", cookie).form(fields)
    }

    pub async fn buyer(&self, body: Value) -> Buyer {
        let (status, made) = answer(self.post("/api/demo/mandates").json(&body)).await;
        assert_eq!(status, 201, "{made}");
        let text = |name: &str| made[name].as_str().unwrap().to_owned();
        let signed_in = self.client.get(text("dashboardUrl")).send().await.unwrap();
        Buyer {
            mandate_id: text("mandateId"),
            token: text("agentToken"),
            cookie: cookie(&signed_in),
        }
    }

    pub async fn usual_buyer(&self) -> Buyer {
        self.buyer(json!({ "text": WORDS })).await
    }

    pub fn propose(&self, buyer: &Buyer, key: &str, wait: u32) -> RequestBuilder {
        self.post(&format!("/purchase?wait={wait}"))
            .bearer_auth(&buyer.token)
            .header("idempotency-key", key)
    }

    pub async fn paid(&self, buyer: &Buyer, key: &str) -> Value {
        let (_, purchase) =
            answer(self.propose(buyer, key, 30).json(&order("ravi-spices", "TURMERIC"))).await;
        assert_eq!(purchase["state"], "paid", "{purchase}");
        purchase
    }

    pub async fn seller_token(&self, buyer: &Buyer, shop: &str) -> String {
        let made = self.action(&buyer.cookie, "/actions/replace-seller-token", &[("shop", shop)]);
        let cookie = cookie(&made.send().await.unwrap());
        cookie.strip_prefix("procura_seller_token=").unwrap().to_owned()
    }
}

pub fn cookie(response: &Response) -> String {
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}

pub fn order(seller: &str, sku: &str) -> Value {
    json!({ "sellerSlug": seller, "items": [{ "sku": sku, "quantity": 1 }] })
}

pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

pub async fn text(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}
