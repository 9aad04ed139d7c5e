//! One kept-alive connection. It shares the machine with the server, so it does little.

use axum::{
    body::{Body, Bytes, to_bytes},
    http::{Request, Response, StatusCode, header, request::Builder},
};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::server::Server;

pub struct Client {
    port: u16,
    sender: SendRequest<Body>,
}

pub struct Buyer {
    pub mandate_id: String,
    pub cookie: String,
    pub bearer: String,
}

impl Client {
    pub async fn connect(server: &Server) -> Self {
        Self { port: server.port, sender: open(server.port).await }
    }

    /// Posts as one of the server's own pages would, and gives the path that it leads to.
    pub async fn submit(&mut self, buyer: &Buyer, path: &str, kind: &str, body: String) -> String {
        let request = Request::post(path)
            .header(header::ORIGIN, format!("http://localhost:{}", self.port))
            .header(header::COOKIE, &buyer.cookie)
            .header(header::CONTENT_TYPE, kind);
        let answer = self.send(request, body.into(), StatusCode::SEE_OTHER).await;
        answer.headers()[header::LOCATION].to_str().unwrap().to_owned()
    }

    pub async fn get(&mut self, path: &str, (name, value): (&str, &str)) -> Bytes {
        let request = Request::get(path).header(name, value);
        self.send(request, Bytes::new(), StatusCode::OK).await.into_body()
    }

    pub async fn post(&mut self, path: &str, body: Bytes) -> Bytes {
        self.send(Request::post(path), body, StatusCode::OK).await.into_body()
    }

    pub async fn new_buyer(&mut self) -> Buyer {
        self.new_buyer_under(None).await
    }

    /// Every limit is set, so that each rule has work to do, and none is ever reached.
    pub async fn new_buyer_under(&mut self, parent: Option<&Buyer>) -> Buyer {
        let parent_token = parent.map(|it| it.bearer.trim_start_matches("Bearer "));
        let most = 1_000_000_000;
        let body = json!({"parentToken": parent_token, "policy": {
            "currency": "USD",
            "budget": {"amountCents": most, "period": "month"},
            "askAboveCents": most,
            "categories": {"allow": ["groceries", "spices"], "deny": ["electronics"]},
            "velocity": {"windowHours": 24, "maxAmountCents": most},
        }});
        let request = Request::post("/api/demo/mandates");
        let made = self.send(request, body.to_string().into(), StatusCode::CREATED).await;
        let made: Value = serde_json::from_slice(made.body()).unwrap();
        let text = |field: &str| made[field].as_str().unwrap();
        let link: url::Url = text("dashboardUrl").parse().unwrap();
        let signed_in =
            self.send(Request::get(link.path()), Bytes::new(), StatusCode::SEE_OTHER).await;
        let cookie = signed_in.headers()[header::SET_COOKIE].to_str().unwrap();
        Buyer {
            mandate_id: text("mandateId").to_owned(),
            cookie: cookie.split(';').next().unwrap().to_owned(),
            bearer: format!("Bearer {}", text("agentToken")),
        }
    }

    /// Returns once the cart is allowed, and its payment queued.
    pub async fn propose(&mut self, buyer: &Buyer) {
        self.send_cart(buyer, "/purchase").await;
    }

    /// Returns the purchase once it is paid.
    pub async fn buy(&mut self, buyer: &Buyer) -> Value {
        let answer = self.send_cart(buyer, "/purchase?wait=30").await;
        let purchase: Value = serde_json::from_slice(&answer).unwrap();
        assert_eq!(purchase["state"], "paid");
        purchase
    }

    async fn send_cart(&mut self, buyer: &Buyer, path: &str) -> Bytes {
        let order = r#"{"sellerSlug":"ravi-spices","items":[{"sku":"TURMERIC","quantity":1}]}"#;
        let request = Request::post(path)
            .header(header::AUTHORIZATION, &buyer.bearer)
            .header("idempotency-key", uuid::Uuid::new_v4().to_string());
        self.send(request, order.into(), StatusCode::CREATED).await.into_body()
    }

    async fn send(&mut self, request: Builder, body: Bytes, status: StatusCode) -> Response<Bytes> {
        let request = request.header(header::HOST, format!("localhost:{}", self.port));
        let request = request.body(body.into()).unwrap();
        // The server closes an idle connection.
        while self.sender.ready().await.is_err() {
            self.sender = open(self.port).await;
        }
        let (head, body) = self.sender.send_request(request).await.unwrap().into_parts();
        let body = to_bytes(Body::new(body), usize::MAX).await.unwrap();
        assert_eq!(head.status, status, "{body:?}");
        Response::from_parts(head, body)
    }
}

async fn open(port: u16) -> SendRequest<Body> {
    let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let (sender, connection) = handshake(TokioIo::new(stream)).await.unwrap();
    tokio::spawn(connection);
    sender
}
