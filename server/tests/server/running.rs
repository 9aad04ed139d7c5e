//! A real server on a free port, and clients for it.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use reqwest::{Client, Method, RequestBuilder, Response, redirect::Policy};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const WORDS: &str = "$60 a month on groceries and spices, ask me above $25, never electronics";

/// With an empty environment, so that no real database or credential is picked up.
pub fn procura() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_procura"));
    command.env_clear();
    command
}

pub struct Server {
    pub origin: String,
    pub dir: TempDir,
    process: Child,
    client: Client,
}

/// A demo buyer, with an agent and a signed-in browser.
pub struct Buyer {
    pub mandate_id: String,
    pub token: String,
    pub cookie: String,
}

impl Server {
    pub fn demo() -> Self {
        Self::start(&["--demo", "--rate-limit", "0"])
    }

    pub fn start(flags: &[&str]) -> Self {
        let dir = TempDir::new().unwrap();
        let (process, origin) = spawn(dir.path(), flags);
        let client = Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
        Self { origin, dir, process, client }
    }

    pub fn kill_and_restart(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        (self.process, self.origin) = spawn(self.dir.path(), &["--demo"]);
    }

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

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn spawn(dir: &Path, flags: &[&str]) -> (Child, String) {
    let mut command = procura();
    command
        .args(["serve", "--port", "0", "--data-dir"])
        .arg(dir)
        .args(flags)
        .stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (process, line.rsplit(' ').next().unwrap().to_owned())
}

fn cookie(response: &Response) -> String {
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
