//! The simulator's approval pages, as a browser without scripts uses them.

use procura_rails::{OrderStatus, PaymentRail, Wallets};
use url::{Position, Url};

use crate::rig::{HOUR, Purchase, Rig, http, serve, urls, uuid};

/// An approval link, pointed at pages that the test serves.
struct Page(Url);

impl Page {
    async fn open(rig: &Rig, link: &Url) -> Self {
        assert!(link.as_str().starts_with("https://procura.example/simulator/paypal/"), "{link}");
        Self(serve(rig.simulator.pages()).await.join(&link[Position::BeforePath..]).unwrap())
    }

    async fn read(&self, status: u16) -> String {
        let response = http().get(self.0.clone()).send().await.unwrap();
        assert_eq!(response.status(), status);
        let html = response.text().await.unwrap();
        for once in ["<h1>", "<main>", "No real money moves", r#"rel="icon" href="/favicon.svg""#] {
            assert_eq!(html.matches(once).count(), 1, "{once} in {html}");
        }
        assert!(["<script", "<style", "style=", "<input"].iter().all(|tag| !html.contains(tag)));
        html
    }

    /// The status, and where it leads.
    async fn press(&self, choice: &str) -> (u16, String) {
        let response =
            http().post(self.0.clone()).form(&[("choice", choice)]).send().await.unwrap();
        let location = response.headers().get("location").map_or("", |it| it.to_str().unwrap());
        (response.status().as_u16(), location.to_owned())
    }
}

#[tokio::test]
async fn an_order_is_shown_cancelled_and_approved() {
    let rig = Rig::start().await;
    let purchase = Purchase::of("USD", &[("<script>Tea</script>", 450, 2)]);
    let checkout = rig.checkout(&purchase).await;
    let (page, id) =
        (Page::open(&rig, checkout.approve_url.as_ref().unwrap()).await, &checkout.order_id);
    let html = page.read(200).await;
    for shown in ["Pay $9.00 USD?", "&lt;script&gt;Tea", ">Approve</button>", ">Cancel</button>"] {
        assert!(html.contains(shown), "{shown} in {html}");
    }

    assert_eq!(page.press("cancel").await, (303, format!("{}?token={id}", urls().cancelled)));
    assert_eq!(page.press("nonsense").await, (200, String::new()));
    assert_eq!(rig.paypal.look_up(purchase.order(), id).await, Ok(OrderStatus::AwaitingBuyer));

    let back = format!("{}&token={id}&PayerID=DEMXBUYER2345", urls().approved);
    for _double_click in 0..2 {
        assert_eq!(page.press("approve").await, (303, back.clone()));
    }
    assert_eq!(page.press("cancel").await, (200, String::new()));
    let html = page.read(200).await;
    assert!(html.contains("Already approved") && !html.contains("<button"));
    assert_eq!(rig.paypal.look_up(purchase.order(), id).await, Ok(OrderStatus::Approved));
}

#[tokio::test]
async fn a_wallet_is_shown_and_approved() {
    let rig = Rig::start().await;
    let link = rig.paypal.begin_wallet_link(&uuid(), &urls()).await.unwrap();
    let (page, id) = (Page::open(&rig, &link.approve_url).await, &link.setup_id);
    let html = page.read(200).await;
    assert!(html.contains("Save this wallet?") && html.contains("demo-buyer@example.com"));

    let query = format!("approval_token_id={id}&approval_session_id={id}");
    assert_eq!(page.press("cancel").await, (303, format!("{}?{query}", urls().cancelled)));
    assert!(rig.paypal.finish_wallet_link(id).await.is_err());
    assert_eq!(page.press("approve").await, (303, format!("{}&{query}", urls().approved)));
    assert!(rig.paypal.finish_wallet_link(id).await.is_ok());
}

#[tokio::test]
async fn an_expired_or_unknown_link_has_a_styled_page() {
    let rig = Rig::start().await;
    let mut page =
        Page::open(&rig, &rig.checkout(&Purchase::new()).await.approve_url.unwrap()).await;
    rig.simulator.advance_clock(3 * HOUR).await.unwrap();
    assert!(page.read(404).await.contains("This link no longer works"));
    assert_eq!(page.press("approve").await, (404, String::new()));
    page.0.set_query(None);
    assert!(page.read(404).await.contains(r#"href="/simulator/paypal/style.css""#));

    let stylesheet = http().get(page.0.join("style.css").unwrap()).send().await.unwrap();
    assert_eq!(stylesheet.headers()["content-type"], "text/css; charset=utf-8");
}
