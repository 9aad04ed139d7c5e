//! Reading addresses, and what each kind of channel is sent. Only servers that these tests start on
//! loopback are connected to.

#![cfg(test)]

use std::sync::Arc;

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, Uri},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use p256::ecdsa::{Signature, VerifyingKey, signature::Verifier};
use procura_channels::{
    Address, Failure, Kind, MailSettingError, Mailer, Message, Network, PushIdentity, Sender,
};
use procura_outbound::Client;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc};
use web_push_native::p256::SecretKey;

const AUTH: [u8; 16] = [3; 16];

struct Receiver {
    network: Network,
    origin: String,
    requests: mpsc::UnboundedReceiver<(Uri, HeaderMap, Bytes)>,
}

impl Receiver {
    async fn answering(status: u16) -> Self {
        let (sender, requests) = mpsc::unbounded_channel();
        let take = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            sender.send((uri, headers, body)).unwrap();
            StatusCode::from_u16(status).unwrap()
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let host = listener.local_addr().unwrap().to_string();
        tokio::spawn(axum::serve(listener, Router::new().fallback(take)).into_future());
        let http = Arc::new(Client::new(vec![host.parse().unwrap()]));
        Self { network: Network { http, mailer: None }, origin: format!("http://{host}"), requests }
    }

    async fn send(&self, kind: Kind, path: &str) -> Result<(), Failure> {
        let url = format!("{}{path}", self.origin);
        let text = if kind == Kind::Push { subscription(&url) } else { url };
        self.network.send(&Address::parse(kind, &text).unwrap(), &message(), &identity()).await
    }
}

fn message() -> Message {
    Message {
        event: "held".into(),
        title: "Approve ₹40 at <!channel> & co?".into(),
        body: "चाय for @all".into(),
        url: "https://procura.example/approvals/1".into(),
        urgent: true,
    }
}

fn identity() -> PushIdentity {
    PushIdentity::new(&[1; 32], "procura.example").unwrap()
}

fn browser_key() -> SecretKey {
    SecretKey::from_slice(&[2; 32]).unwrap()
}

fn subscription(endpoint: &str) -> String {
    let p256dh = URL_SAFE_NO_PAD.encode(browser_key().public_key().to_sec1_bytes());
    let keys = json!({ "p256dh": p256dh, "auth": URL_SAFE_NO_PAD.encode(AUTH) });
    json!({ "endpoint": endpoint, "expirationTime": null, "keys": keys }).to_string()
}

#[test]
fn an_address_as_people_paste_it_is_the_same_address() {
    for (kind, clean, pasted) in [
        (Kind::Email, "ana@example.com", " Ana <ana@Example.COM>\n"),
        (Kind::Email, "ana@example.com", "mailto:ana@example.com"),
        (Kind::Ntfy, "https://ntfy.example/topic", "ntfy.example/topic "),
        (Kind::Webhook, "https://example.com/hook", "HTTPS://EXAMPLE.com:443/hook"),
    ] {
        assert!(
            Address::parse(kind, pasted) == Ok(Address::parse(kind, clean).unwrap()),
            "{pasted}"
        );
    }
}

#[test]
fn a_bad_address_is_refused_with_what_is_wanted() {
    for (kind, text, words) in [
        (Kind::Email, "a@example.com, b@example.com", "one email"),
        (Kind::Email, "a@example.com\r\nBcc: b@example.com", "one email"),
        (Kind::Email, "root@localhost", "one email"),
        (Kind::Email, "root@[127.0.0.1]", "one email"),
        (Kind::Ntfy, "my-topic", "topic's URL"),
        (Kind::Ntfy, "https://ntfy.example", "topic's URL"),
        (Kind::Webhook, "", "a URL"),
        (Kind::Webhook, "https://a.example/1 https://a.example/2", "a URL"),
        (Kind::Webhook, &"x".repeat(4001), "at most"),
        (
            Kind::Push,
            r#"{"endpoint":"https://a.example","keys":{"p256dh":"AA","auth":"AA"}}"#,
            "subscription",
        ),
    ] {
        assert!(Address::parse(kind, text).err().is_some_and(|it| it.contains(words)), "{text}");
    }
}

#[test]
fn only_browsers_own_push_services_are_known() {
    for (host, known) in [
        ("fcm.googleapis.com", true),
        ("updates.push.services.mozilla.com", true),
        ("web.push.apple.com", true),
        ("wns2-par02p.notify.windows.com", true),
        ("fcm.googleapis.com:8443", false),
        ("fcm.googleapis.com.other.example", false),
        ("fcm.googleapis.com@other.example", false),
        ("notfcm.googleapis.com", false),
    ] {
        let address = Address::parse(Kind::Push, &subscription(&format!("https://{host}/1")));
        assert_eq!(address.unwrap().is_known_push_service(), known, "{host}");
    }
}

#[test]
fn a_bad_mail_setting_is_named() {
    for (url, from, error) in [
        ("mail.example.com", "a@example.com", MailSettingError::Url),
        ("https://mail.example.com", "a@example.com", MailSettingError::Url),
        ("smtp://localhost", "Procura", MailSettingError::From),
    ] {
        assert_eq!(Mailer::new(url, from).err(), Some(error), "{url}");
    }
}

#[tokio::test]
async fn a_push_is_encrypted_for_the_browser_and_signed_for_its_service() {
    let mut service = Receiver::answering(201).await;
    service.send(Kind::Push, "/push/1").await.unwrap();
    let (_, headers, body) = service.requests.recv().await.unwrap();
    let plain = web_push_native::decrypt(body.to_vec(), &browser_key(), &AUTH.into()).unwrap();
    assert_eq!(plain, serde_json::to_vec(&message()).unwrap());
    assert_eq!([&headers["ttl"], &headers["urgency"]], ["259200", "high"]);

    let authorization = headers["authorization"].to_str().unwrap();
    let (jwt, key) = authorization.strip_prefix("vapid t=").unwrap().split_once(", k=").unwrap();
    let (signed, signature) = jwt.rsplit_once('.').unwrap();
    let decode = |text: &str| URL_SAFE_NO_PAD.decode(text).unwrap();
    let signature = Signature::from_slice(&decode(signature)).unwrap();
    let verifier = VerifyingKey::from_sec1_bytes(&decode(key)).unwrap();
    verifier.verify(signed.as_bytes(), &signature).unwrap();
    let claims: Value = serde_json::from_slice(&decode(signed.split_once('.').unwrap().1)).unwrap();
    assert_eq!([&claims["aud"], &claims["sub"]], [&*service.origin, "https://procura.example"]);
    assert_eq!(key, identity().public_key());
}

#[tokio::test]
async fn ntfy_gets_any_script_and_keeps_the_topics_own_query() {
    let mut ntfy = Receiver::answering(200).await;
    ntfy.send(Kind::Ntfy, "/topic/?auth=abc").await.unwrap();
    let (uri, _, body) = ntfy.requests.recv().await.unwrap();
    let query = url::form_urlencoded::parse(uri.query().unwrap().as_bytes());
    let Message { title, url, .. } = message();
    assert_eq!(Vec::from_iter(query.map(|(_, value)| value)), ["abc", &title, &url, "high"]);
    assert_eq!((uri.path(), &*body), ("/topic", format!("चाय for @all\n{url}").as_bytes()));
}

#[tokio::test]
async fn a_webhooks_chat_text_calls_nobody() {
    let mut hook = Receiver::answering(204).await;
    hook.send(Kind::Webhook, "/hook").await.unwrap();
    let json: Value = serde_json::from_slice(&hook.requests.recv().await.unwrap().2).unwrap();
    let text = json["text"].as_str().unwrap();
    assert!(text.contains("&lt;!channel&gt; &amp; co") && !text.contains("@all"), "{text}");
    assert_eq!([&json["event"], &json["title"]], ["held", &message().title]);
}

#[tokio::test]
async fn only_a_push_service_can_end_an_address_and_a_failure_names_no_url() {
    let gone = Receiver::answering(410).await;
    assert_eq!(gone.send(Kind::Push, "/secret").await, Err(Failure::Gone));
    let failure = gone.send(Kind::Webhook, "/secret").await.unwrap_err();
    assert_eq!(failure.to_string(), "the answer was 410 Gone");
}
