//! Requests go only to servers that these tests start on loopback. Every other address is judged
//! by a function that connects to nothing.

#![cfg(test)]

use std::{convert::Infallible, time::Duration};

use axum::{
    Router,
    body::Body,
    response::Redirect,
    routing::{get, post},
};
use futures_util::{FutureExt, StreamExt, stream};
use procura_outbound::{Client, Error, Limits, PrivateHost, Request, header::HeaderMap, is_public};
use tokio::net::TcpListener;

fn allowing(host: &str) -> Client {
    Client::new(vec![host.parse().unwrap()])
}

async fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// A client that may reach the routes, and their origin.
async fn serve(routes: Router) -> (Client, String) {
    let (listener, port) = listen().await;
    tokio::spawn(axum::serve(listener, routes).into_future());
    (allowing(&format!("localhost:{port}")), format!("http://localhost:{port}"))
}

async fn fetch(client: &Client, url: &str, limits: Limits) -> Result<Vec<u8>, Error> {
    Ok(client.send(Request { limits, ..Request::get(url.parse().unwrap()) }).await?.body)
}

async fn assert_untouched(listener: TcpListener) {
    tokio::time::sleep(Duration::from_millis(50)).await;
    assert!(listener.accept().now_or_never().is_none(), "something connected");
}

#[test]
fn only_addresses_on_the_public_internet_are_public() {
    let public = "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255
        172.32.0.0 192.169.0.0 198.20.0.0 223.255.255.255 2606:4700::1111 2001:200::1
        ::ffff:1.1.1.1 64:ff9b::1.1.1.1";
    let special = "0.0.0.0 0.1.2.3 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1
        127.255.0.1 168.63.129.16 169.254.0.1 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.8
        192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1
        224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:10.0.0.1
        64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1::1 3fff::1 fc00::1
        fd00::1 fe80::1 fec0::1 ff02::1";
    for (addresses, expected) in [(public, true), (special, false)] {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn an_exemption_is_for_one_host_and_port() {
    let client = allowing(" Ntfy.LAN:80");
    for (url, expected) in [
        ("http://ntfy.lan/topic", Ok(())),
        ("https://ntfy.lan:80/topic", Ok(())),
        ("http://ntfy.lan:81/", Err(Error::NotHttps)),
        ("http://sub.ntfy.lan/", Err(Error::NotHttps)),
        ("http://ntfy.lan:80@other.example/", Err(Error::NotHttps)),
        ("ftp://ntfy.lan:80/", Err(Error::NotHttps)),
        ("file:///notes.txt", Err(Error::NotHttps)),
    ] {
        assert_eq!(client.check(&url.parse().unwrap()), expected, "{url}");
    }
    assert_eq!(allowing("[::1]:8080").check(&"http://[0::1]:8080".parse().unwrap()), Ok(()));
    for text in ["", "ntfy.lan", ":80", "ntfy.lan:0", "*.lan:80", "http://ntfy.lan:80", "::1:80"] {
        assert!(text.parse::<PrivateHost>().is_err(), "{text}");
    }
}

#[tokio::test]
async fn loopback_is_never_connected_to_however_it_is_written() {
    let ((listener, port), (_other, other_port)) = (listen().await, listen().await);
    let client = allowing(&format!("localhost:{other_port}"));
    for host in ["localhost", "127.0.0.1", "127.1", "2130706433", "0x7f000001", "[::ffff:7f00:1]"] {
        for (scheme, refusal) in [("https", Error::NotPublic), ("http", Error::NotHttps)] {
            let url = format!("{scheme}://{host}:{port}/");
            assert_eq!(fetch(&client, &url, Limits::default()).await, Err(refusal), "{url}");
        }
    }
    assert_untouched(listener).await;
}

#[tokio::test]
async fn an_exempt_host_gets_the_request() {
    let echo =
        async |headers: HeaderMap, body: String| format!("{:?} {body}", headers["authorization"]);
    let (client, origin) = serve(Router::new().route("/", post(echo))).await;
    let url = origin.replace("//", "//me:pass@").parse().unwrap();
    let answer = client.send(Request::post(url, HeaderMap::new(), "hello")).await.unwrap();
    assert_eq!(String::from_utf8(answer.body).unwrap(), r#""Basic bWU6cGFzcw==" hello"#);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let (target, port) = listen().await;
    let away = move || async move { Redirect::temporary(&format!("http://localhost:{port}/")) };
    let (client, origin) = serve(Router::new().route("/", get(away))).await;
    assert_eq!(fetch(&client, &origin, Limits::default()).await, Err(Error::Redirected));
    assert_untouched(target).await;
}

#[tokio::test]
async fn an_answer_is_bounded_in_size_and_in_time() {
    let chunks = || stream::repeat(Ok::<_, Infallible>("0123456789"));
    let slowly = async |chunk| {
        tokio::time::sleep(Duration::from_millis(100)).await;
        chunk
    };
    let routes = Router::new()
        .route("/full", get(async || "x".repeat(1000)))
        .route("/endless", get(move || async move { Body::from_stream(chunks()) }))
        .route("/slow", get(move || async move { Body::from_stream(chunks().then(slowly)) }))
        .route("/silent", get(std::future::pending::<()>));
    let (client, origin) = serve(routes).await;
    for (path, millis, expected) in [
        ("full", 20_000, Ok(1000)),
        ("endless", 20_000, Err(Error::TooLarge)),
        ("slow", 300, Err(Error::TimedOut)),
        ("silent", 300, Err(Error::TimedOut)),
    ] {
        let limits = Limits { time: Duration::from_millis(millis), answer_bytes: 1000 };
        let answer = fetch(&client, &format!("{origin}/{path}"), limits).await;
        assert_eq!(answer.map(|body| body.len()), expected, "{path}");
    }
}
