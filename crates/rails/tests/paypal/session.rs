//! Tokens, addresses and connections.

use std::{env, io::Read, process::Command, sync::Arc, time::Duration};

use axum::response::{IntoResponse, Redirect};
use procura_rails::{
    ConfigError, OrderStatus, PaymentRail, Wallets,
    paypal::{PayPal, PayPalConfig, SANDBOX_URL},
};
use procura_simulator::{Effect, Fault, Operation};
use serde_json::json;
use tokio::{net::TcpSocket, task::JoinSet};

use crate::{
    relay::{Exchange, Relay},
    rig::{HOUR, ORDERS, Purchase, Rig, assert_fails, config, urls},
};

/// A port of our own on which nothing listens.
fn closed_port() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn callers_share_one_token_and_one_refresh() {
    let rig = Arc::new(Rig::start().await);
    for tokens in [1, 2] {
        let mut callers = JoinSet::new();
        for rig in vec![Arc::clone(&rig); 20] {
            callers.spawn(async move { rig.checkout(&Purchase::new()).await });
        }
        callers.join_all().await;
        assert_eq!(rig.simulator.requests(Operation::AccessToken), tokens);
        rig.simulator.advance_clock(9 * HOUR).await.unwrap();
    }
}

#[tokio::test]
async fn a_token_is_not_used_past_its_stated_life() {
    let mut rig = Rig::start().await;
    Relay::insert(&mut rig, |mut exchange| {
        if exchange.is_for_token() {
            exchange.reply["expires_in"] = json!(0);
        }
        exchange.pass()
    })
    .await;
    rig.checkout(&Purchase::new()).await;
    rig.checkout(&Purchase::new()).await;
    assert_eq!(rig.simulator.requests(Operation::AccessToken), 2);
}

#[tokio::test]
async fn a_second_401_is_not_retried() {
    let rig = Rig::start().await;
    let (operation, effect) = (Operation::Charge, Effect::ExpireToken);
    rig.simulator.inject(Fault { operation, effect, times: 5, only_for: None });
    let charge = rig.paypal.charge(Purchase::new().order(), &rig.wallet().await).await;
    assert_fails(charge, "NotSent", "401 invalid_token");
    assert_eq!(rig.simulator.requests(operation), 2);
}

#[tokio::test]
async fn without_a_token_nothing_is_sent() {
    let (rig, purchase, urls) = (Rig::start().await, Purchase::new(), urls());
    rig.fail_once(Operation::AccessToken, Effect::LoseReply);
    assert_fails(rig.paypal.open_checkout(purchase.order(), &urls).await, "NotSent", "token");

    let wrong = PayPalConfig { client_secret: "hunter2".into(), ..config(&rig.simulator) };
    let paypal = PayPal::new(wrong).unwrap();
    let refused = paypal.open_checkout(purchase.order(), &urls).await;
    assert!(!format!("{refused:?} {paypal:?}").contains("hunter2"));
    assert_fails(refused, "NotSent", "401 invalid_client");

    let (_socket, url) = closed_port();
    let closed = PayPalConfig { base_url: url.parse().unwrap(), ..config(&rig.simulator) };
    let unreached = PayPal::new(closed).unwrap().open_checkout(purchase.order(), &urls).await;
    assert_fails(unreached, "NotSent", "could not connect");
    assert_eq!(rig.simulator.requests(Operation::CreateOrder), 0);
}

#[tokio::test]
async fn a_charge_that_times_out_is_in_doubt() {
    let mut rig = Rig::start().await;
    let wallet = rig.wallet().await;
    let relay =
        Relay::insert(&mut rig, |it| if it.is_for_token() { it.pass() } else { None }).await;
    let timeout = Duration::from_secs(3);
    let impatient = PayPalConfig { base_url: relay.url, timeout, ..config(&rig.simulator) };
    let charge = PayPal::new(impatient).unwrap().charge(Purchase::new().order(), &wallet).await;
    assert_fails(charge, "InDoubt", "timed out");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let mut rig = Rig::start().await;
    let wallet = rig.wallet().await;
    let relay = Relay::insert(&mut rig, |exchange| match exchange.path.as_str() {
        ORDERS => Some(Redirect::temporary("/elsewhere").into_response()),
        _ => exchange.pass(),
    })
    .await;
    assert_fails(rig.paypal.charge(Purchase::new().order(), &wallet).await, "InDoubt", "307");
    assert_eq!(relay.seen().len(), 1);
}

#[tokio::test]
async fn an_id_cannot_leave_its_place_in_the_path() {
    let (mut rig, purchase) = (Rig::start().await, Purchase::new());
    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    for id in ["", ".", "..", ".\t."] {
        assert_fails(rig.paypal.look_up(purchase.order(), id).await, "Rejected", "not a PayPal id");
    }
    assert_eq!(rig.paypal.look_up(purchase.order(), "../a?b#%2e").await, Ok(OrderStatus::Gone));
    let paths: Vec<_> = relay.seen().into_iter().map(|exchange| exchange.path).collect();
    assert_eq!(paths, ["/v2/checkout/orders/..%2Fa%3Fb%23%252e"]);
}

#[tokio::test]
async fn plain_http_is_only_for_this_machine() {
    let rig = Rig::start().await;
    let base_url = SANDBOX_URL.replace("https", "http").parse().unwrap();
    let refused = PayPal::new(PayPalConfig { base_url, ..config(&rig.simulator) });
    assert!(matches!(refused, Err(ConfigError::InsecureUrl)));
}

/// Proxies come from the environment, so another test is run in a process that has one.
#[test]
fn a_loopback_address_bypasses_the_proxy() {
    let (_socket, proxy) = closed_port();
    let run = Command::new(env::current_exe().unwrap())
        .args(["--exact", "charge::a_saved_wallet_pays_in_one_request"])
        .envs([("HTTP_PROXY", &proxy), ("http_proxy", &proxy)])
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_simulator_serves_until_its_last_handle_drops() {
    let Rig { simulator, paypal, directory: _directory } = Rig::start().await;
    let last = simulator.clone();
    drop(simulator);
    let address = last.api_url().socket_addrs(|| None).unwrap()[0];
    let mut connection = std::net::TcpStream::connect(address).unwrap();
    connection.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    paypal.open_checkout(Purchase::new().order(), &urls()).await.unwrap();

    drop(last);
    assert_eq!(connection.read(&mut [0]).unwrap(), 0);
}
