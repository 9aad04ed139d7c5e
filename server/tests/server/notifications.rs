//! A member's webhook, on a server that the test starts on loopback.

use std::time::Duration;

use axum::{Json, Router, http::StatusCode};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    time::timeout,
};

use crate::{command_line::run, members::*, running::*};

/// Each post waits until the test answers it.
struct Hook {
    host: String,
    posts: mpsc::UnboundedReceiver<(Value, oneshot::Sender<StatusCode>)>,
}

impl Hook {
    async fn start() -> Self {
        let (sender, posts) = mpsc::unbounded_channel();
        let take = move |Json(body): Json<Value>| async move {
            let (reply, status) = oneshot::channel();
            sender.send((body, reply)).unwrap();
            status.await.unwrap_or(StatusCode::GONE)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let host = listener.local_addr().unwrap().to_string();
        tokio::spawn(axum::serve(listener, Router::new().fallback(take)).into_future());
        Self { host, posts }
    }

    async fn next(&mut self) -> (Value, oneshot::Sender<StatusCode>) {
        timeout(Duration::from_secs(60), self.posts.recv()).await.unwrap().unwrap()
    }

    /// Adds it as the member's channel, and answers the test message with `status`.
    async fn add(&mut self, server: &Server, member: &Member, status: StatusCode) -> u16 {
        let url = format!("http://{}/secret-path", self.host);
        let answer = async { self.next().await.1.send(status).unwrap() };
        tokio::join!(add(server, member, &url), answer).0.0
    }
}

async fn add(server: &Server, member: &Member, url: &str) -> (u16, String) {
    let fields = [("kind", "webhook"), ("address", url)];
    let response = server.confirmed(member, "/actions/add-channel", &fields).await;
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn a_members_url_goes_through_the_guard_past_any_proxy_and_into_no_log_or_page() {
    let (mut hook, other, proxy) = (Hook::start().await, Hook::start().await, Hook::start().await);
    let flags = ["--log-level=debug", "--allow-private-host", &hook.host];
    let server = Server::with(&flags, &[("ALL_PROXY", &format!("http://{}", proxy.host))]);
    let member = server.member(&["Demo member"]).await;
    let by_name = other.host.replace("127.0.0.1", "https://localhost");
    for (origin, words) in [
        (format!("http://{}", other.host), "must start with https"),
        (format!("https://{}", other.host), "not on the public internet"),
        (by_name, "not on the public internet"),
    ] {
        let (status, body) = add(&server, &member, &format!("{origin}/secret-path")).await;
        assert!(status >= 400 && body.contains(words), "{origin}: {status} {body}");
    }
    assert_eq!(hook.add(&server, &member, StatusCode::FORBIDDEN).await, 409);
    assert!(other.posts.is_empty() && proxy.posts.is_empty());

    let (_, page) = text(server.get("/notifications").header("cookie", &member.cookie)).await;
    assert!(page.contains("403 Forbidden") && server.log().contains("was not taken"));
    assert!(!page.contains("secret-path") && !server.log().contains("secret-path"));
}

#[tokio::test]
async fn a_message_that_a_crash_cuts_off_is_sent_again() {
    let mut hook = Hook::start().await;
    let host = hook.host.clone();
    let flags = ["--simulator", "--allow-private-host", &host];
    let mut server = Server::start(&flags);
    let member = server.member(&["Demo member", "--seller"]).await;
    let (shop, buyer) =
        (server.open_shop(&member, "Demo spices").await, server.equip(&member).await);
    assert_eq!(hook.add(&server, &member, StatusCode::OK).await, 303);
    let (_, held) = answer(server.propose(&buyer, "1", 0).json(&order(&shop, "GIFT-SET"))).await;
    let (first, _unanswered) = hook.next().await;
    assert_eq!(first["title"], "Approve $40.00 at Demo spices?");
    assert_eq!(first["url"], held["approvalUrl"]);

    server.kill();
    // Stands for the wait until the dead server's lease ends.
    server
        .numbers("UPDATE notification_channels SET tried_at = tried_at - 30000 RETURNING attempts")
        .await;
    server.restart_with(&flags);
    assert_eq!(hook.next().await.0["body"], first["body"]);
}

#[test]
fn the_doctor_names_a_mail_server_that_hangs_up_and_shows_no_password() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("smtp://procura:secret-word@{}", listener.local_addr().unwrap());
    std::thread::spawn(move || drop(listener.accept()));
    let (status, printed) =
        run(procura().args(["doctor", "--mail-from=a@example.com"]).env("PROCURA_SMTP_URL", url));
    assert!(status == 1 && printed.contains("FAILED     Connect and sign in"), "{printed}");
    assert!(!printed.contains("secret-word"), "{printed}");
}
