//! Who in a household hears of what.

use procura_engine::mandate::Stop;

use super::*;
use crate::trees::{Family, monthly, tier};

const HOSTS: [&str; 4] = ["mum.example", "dad.example", "sam.example", "kim.example"];

/// The family and Dad, each with a webhook, and a second server that sends to them.
struct Household {
    family: Family,
    dad: Person,
    sender: Rig,
    post: Arc<Post>,
}

impl Household {
    async fn start(allowance: Value) -> Self {
        let family = Family::start([json!({}), allowance, json!({})]).await;
        let (dad, post) = (family.rig.named("Dad").await, Arc::new(Post::default()));
        family.root.give(&dad, json!({})).await;
        let sender = post.serve(&family.rig).await;
        let people = [family.mum(), dad.clone(), family.sam.person(), family.kim.person()];
        for (person, host) in people.iter().zip(HOSTS) {
            sender.add_hook(person, host).await;
        }
        let household = Self { family, dad, sender, post };
        household.heard().await;
        household
    }

    /// The titles that Mum, Dad, Sam and Kim got since the last call, without the shop's name.
    async fn heard(&self) -> [String; 4] {
        self.sender.a_minute().await;
        self.sender.a_minute().await;
        let short = |title: String| title.split(" at ").next().unwrap().to_owned();
        HOSTS.map(|host| Vec::from_iter(self.post.titles(host).into_iter().map(short)).join("; "))
    }
}

#[tokio::test]
async fn approvers_are_asked_and_the_payer_hears_of_the_payment_and_a_sibling_of_nothing() {
    let home = Household::start(json!({})).await;
    let (Family { rig, allowance, sam, .. }, mum) = (&home.family, home.family.mum());
    allowance.revise(json!({"approvals": [tier(0, 1, &[&mum, &home.dad])]})).await.unwrap();
    home.heard().await;

    let held = sam.propose(turmeric(1)).await;
    home.sender.a_minute().await;
    let asked = home.post.one(HOSTS[1]);
    assert!(asked.body.starts_with("Sam’s Snacks wants: "), "{asked:?}");
    assert_eq!(home.heard().await, ["Approve $4.50", "", "", ""]);

    rig.approve_as(&home.dad, &held).await.unwrap();
    let both = "Approved: $4.50; Paid $4.50";
    assert_eq!(home.heard().await, [both, "Approved: $4.50", both, ""]);
}

#[tokio::test]
async fn four_fifths_of_a_budget_is_told_to_its_giver_and_holder_and_nobody_beneath() {
    let home = Household::start(json!({"budget": monthly(1000)})).await;
    let Family { root, sam, kim, .. } = &home.family;
    sam.propose(turmeric(2)).await;
    let warned = "Sam has used $9.00 of $10.00 this month; Paid $9.00";
    assert_eq!(home.heard().await, [warned, "", warned, ""]);

    root.revise(json!({"budget": monthly(1500)})).await.unwrap();
    home.heard().await;
    kim.propose(turmeric(1)).await;
    let warned = "Everything has used $13.50 of $15.00 this month; Paid $4.50";
    assert_eq!(home.heard().await, [warned, "", "", "Paid $4.50"]);
}

#[tokio::test]
async fn a_holder_is_told_that_their_budget_was_stopped() {
    let home = Household::start(json!({})).await;
    for (stop, word) in [(Stop::Pause, "paused"), (Stop::Revoke, "revoked")] {
        home.family.allowance.stop(stop).await;
        assert_eq!(home.heard().await, ["", "", &format!("Your budget “Sam” was {word}"), ""]);
    }
}

#[tokio::test]
async fn an_approver_whom_a_revision_names_is_told_of_the_carts_that_wait() {
    let home = Household::start(json!({"askAboveCents": 0})).await;
    home.family.sam.propose(turmeric(1)).await;
    home.heard().await;
    home.family.allowance.revise(json!({"approvals": [tier(0, 1, &[&home.dad])]})).await.unwrap();
    assert_eq!(home.heard().await[1], "Approve $4.50");
}
