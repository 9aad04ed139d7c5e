//! People on a server that is no demo, with a software passkey in place of a browser's.

use procura_proof::{Base64Url, passkey::RelyingParty};
use procura_testkit::{Ceremony, Passkey};
use reqwest::{
    Response,
    multipart::{Form, Part},
};
use serde_json::{Value, json};

use crate::{command_line::run, running::*};

pub struct Member {
    pub cookie: String,
    pub passkey: Passkey,
}

pub fn location(response: &Response) -> String {
    response.headers()["location"].to_str().unwrap().to_owned()
}

pub fn cookie_named(response: &Response, name: &str) -> String {
    let cookies = response.headers().get_all("set-cookie").iter().map(|it| it.to_str().unwrap());
    let mut pairs = cookies.map(|cookie| cookie.split(';').next().unwrap());
    pairs.find(|pair| pair.starts_with(name)).unwrap_or_else(|| panic!("{response:?}")).to_owned()
}

impl Server {
    pub fn real() -> Self {
        Self::start(&["--simulator", "--rate-limit", "0", "--payout-delay-hours", "0"])
    }

    /// Runs `procura account …`, and gives the invitation's token.
    pub fn account_command(&self, words: &[&str]) -> String {
        let (status, printed) = run(self.command(&["account", "--json"]).args(words));
        assert_eq!(status, 0, "{printed}");
        printed.parse::<Value>().unwrap()["url"]
            .as_str()
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap()
            .into()
    }

    pub fn ceremony(&self, challenge: &Value) -> Ceremony {
        let party = RelyingParty { origin: self.origin.clone(), rp_id: "localhost".into() };
        Ceremony::new(&party, &challenge.as_str().unwrap().parse::<Base64Url>().unwrap().0)
    }

    pub async fn join(&self, invitation: &str) -> Member {
        let (passkey, link) = (Passkey::es256(), ("invitation", invitation));
        let (_, begun) = answer(self.action("", "/actions/begin-joining", &[link])).await;
        let credential = passkey.register(self.ceremony(&begun["publicKey"]["challenge"]));
        let fields =
            [link, ("ceremony", begun["ceremony"].as_str().unwrap()), ("credential", &credential)];
        let joined = self.action("", "/actions/finish-joining", &fields).send().await.unwrap();
        Member { cookie: cookie_named(&joined, "procura_session"), passkey }
    }

    pub async fn member(&self, words: &[&str]) -> Member {
        self.join(&self.account_command(&[&["add"], words].concat())).await
    }

    /// The form fields that answer a `begin-…` action with this passkey.
    pub async fn touch(
        &self,
        passkey: &Passkey,
        begin: reqwest::RequestBuilder,
    ) -> [(&'static str, String); 2] {
        let (_, begun) = answer(begin).await;
        let assertion = json!(passkey.sign(&self.ceremony(&begun["challenge"])));
        [
            ("ceremony", begun["ceremony"].as_str().unwrap().into()),
            ("assertion", assertion.to_string()),
        ]
    }

    /// Posts a form whose action widens authority, as the page's script does.
    pub async fn confirmed(
        &self,
        member: &Member,
        path: &str,
        fields: &[(&str, &str)],
    ) -> Response {
        let post = |passkey| {
            self.action(&member.cookie, path, &[fields, &[("passkey", passkey)]].concat())
        };
        let (status, request) = answer(post("request")).await;
        assert_eq!(status, 200, "{path}: {request}");
        let assertion = member.passkey.sign(&self.ceremony(&request["challenge"]));
        let answer = json!({ "ceremony": request["ceremony"], "assertion": assertion }).to_string();
        post(&answer).send().await.unwrap()
    }

    pub async fn sign_in(&self, passkey: &Passkey) -> Response {
        let fields = self.touch(passkey, self.action("", "/actions/begin-sign-in", &[])).await;
        self.action("", "/actions/finish-sign-in", &[]).form(&fields).send().await.unwrap()
    }

    /// Saves a simulated wallet, and signs a mandate that asks above $25.
    pub async fn equip(&self, member: &Member) -> Buyer {
        self.equip_with(member, &draft()).await
    }

    pub async fn equip_with(&self, member: &Member, draft: &str) -> Buyer {
        let Member { cookie, passkey } = member;
        let page = location(&self.confirmed(member, "/actions/link-wallet", &[]).await);
        let approve =
            self.action("", page.strip_prefix(&self.origin).unwrap(), &[("choice", "approve")]);
        let back = location(&approve.send().await.unwrap());
        text(self.get(back.strip_prefix(&self.origin).unwrap()).header("cookie", cookie)).await;
        let begin = self.action(cookie, "/actions/begin-signing", &[("draft", draft)]);
        let fields = self.touch(passkey, begin).await;
        let signed =
            self.action(cookie, "/actions/finish-signing", &[]).form(&fields).send().await.unwrap();
        Buyer {
            mandate_id: location(&signed).replace("/mandates/", ""),
            token: cookie_named(&signed, "procura_agent_token").replace("procura_agent_token=", ""),
            cookie: cookie.clone(),
        }
    }

    pub async fn upload_shop(&self, member: &Member, name: &str) -> Response {
        let sheet =
            "sku,title,category,price\nTURMERIC,Turmeric,spices,4.50\nGIFT-SET,Spice box,spices,40";
        let form = Form::new()
            .text("to", "new-shop")
            .text("name", name.to_owned())
            .text("currency", "USD")
            .text("payout_address", "demo-seller@example.com")
            .part("file", Part::text(sheet).file_name("catalog.csv"));
        let post =
            self.post("/uploads").header("origin", &self.origin).header("cookie", &member.cookie);
        post.multipart(form).send().await.unwrap()
    }

    /// Gives the shop's slug.
    pub async fn open_shop(&self, member: &Member, name: &str) -> String {
        let upload =
            location(&self.upload_shop(member, name).await).replace("/seller/uploads/", "");
        location(&self.save_upload(member, &upload).await).replace("/seller/shops/", "")
    }

    pub async fn save_upload(&self, member: &Member, upload: &str) -> Response {
        self.confirmed(member, "/actions/save-upload", &[("upload", upload)]).await
    }

    pub async fn seller_token_of(&self, member: &Member, shop: &str) -> String {
        let made = self.confirmed(member, "/actions/replace-seller-token", &[("shop", shop)]).await;
        cookie(&made).replace("procura_seller_token=", "")
    }
}

pub fn draft() -> String {
    let policy = json!({"currency": "USD", "budget": {"amountCents": 6000, "period": "month"}, "askAboveCents": 2500});
    json!({ "agentName": "Private agent", "policy": policy }).to_string()
}

#[tokio::test]
async fn a_member_joins_once_and_then_needs_the_passkey() {
    let server = Server::real();
    let invitation = server.account_command(&["add", "Demo member"]);
    let member = server.join(&invitation).await;
    assert_eq!(text(server.get(&format!("/join/{invitation}"))).await.0, 409);
    assert_eq!(run(&mut server.command(&["account", "add", "demo MEMBER", "--operator"])).0, 1);

    let act =
        async |name: &str, fields| answer(server.action(&member.cookie, name, fields)).await.0;
    let draft = draft();
    let draft = [("draft", draft.as_str())];
    assert_eq!(act("/actions/confirm-mandate", &draft).await, 403);
    assert_eq!(
        act("/actions/begin-adding-passkey", &[]).await,
        403,
        "a session alone adds no passkey"
    );
    assert_eq!(server.sign_in(&Passkey::es256()).await.status(), 403);
    let fields =
        server.touch(&member.passkey, server.action("", "/actions/begin-sign-in", &[])).await;
    for status in [303, 409] {
        assert_eq!(
            text(server.action("", "/actions/finish-sign-in", &[]).form(&fields)).await.0,
            status
        );
    }
}

#[tokio::test]
async fn recovery_ends_the_old_passkey_and_sessions_and_keeps_the_account() {
    let server = Server::real();
    let lost = server.member(&["Demo member"]).await;
    let page = format!("/mandates/{}", server.equip(&lost).await.mandate_id);
    let found = server.join(&server.account_command(&["recover", "demo member"])).await;
    assert_eq!(server.sign_in(&lost.passkey).await.status(), 403);
    for (member, status) in [(&lost, 401), (&found, 200)] {
        assert_eq!(text(server.get(&page).header("cookie", &member.cookie)).await.0, status);
    }
    assert_eq!(run(&mut server.command(&["account", "recover", "nobody"])).0, 2);
}

#[tokio::test]
async fn a_shop_needs_the_operators_approval_and_closes_without_it() {
    let server = Server::real();
    let (operator, member) = (
        server.member(&["Demo operator", "--operator"]).await,
        server.member(&["Demo member"]).await,
    );
    assert_eq!(server.upload_shop(&member, "Demo spices").await.status(), 403);
    let (_, people) = text(server.get("/operator/people").header("cookie", &operator.cookie)).await;
    let id = people.split_once(r#"name="id" value=""#).unwrap().1.split('"').next().unwrap();
    let allow = async |who| {
        server
            .confirmed(who, "/actions/change-member", &[("id", id), ("change", "allow_selling")])
            .await
            .status()
            .as_u16()
    };
    assert_eq!((allow(&member).await, allow(&operator).await), (403, 303));
    let catalog =
        format!("/api/sellers/{}/catalog", server.open_shop(&member, "Demo spices").await);
    assert_eq!(text(server.get(&catalog)).await.0, 200);
    text(server.action(
        &operator.cookie,
        "/actions/restrict-member",
        &[("id", id), ("change", "stop_selling")],
    ))
    .await;
    assert_eq!(text(server.get(&catalog)).await.0, 404);
}

#[tokio::test]
async fn the_command_line_suspends_promotes_and_removes() {
    let server = Server::real();
    let member = server.member(&["Demo member"]).await;
    let buyer = server.equip(&member).await;
    let invitation = server.account_command(&["add", "Demo guest"]);
    let account = |words: &[&str]| run(server.command(&["account"]).args(words));
    let mandate = async || answer(server.get("/mandate").bearer_auth(&buyer.token)).await;
    assert_eq!(account(&["list"]).1.trim(), "Demo guest: invited\nDemo member: active");
    for (command, status, listed) in [
        ("suspend", 0, "Demo member: suspended"),
        ("promote", 0, "Demo member: suspended, operator, may sell"),
        ("reinstate", 0, "Demo member: active, operator, may sell"),
        ("demote", 0, "Demo member: active, may sell"),
        ("uninvite", 1, "Demo member: active, may sell"),
    ] {
        assert_eq!(account(&[command, " demo MEMBER "]).0, status, "{command}");
        assert_eq!(account(&["list"]).1.lines().last(), Some(listed));
    }
    assert_eq!(mandate().await.1["status"], "paused");
    assert_eq!(
        (account(&["uninvite", "Demo guest"]).0, account(&["remove", "Demo member"]).0),
        (0, 0)
    );
    assert_eq!(account(&["list"]).1.trim(), "There are no members.");
    assert_eq!(text(server.get(&format!("/join/{invitation}"))).await.0, 409);
    assert_eq!((mandate().await.0, account(&["suspend", "Demo member"]).0), (401, 2));
    server.verified_log();
}
