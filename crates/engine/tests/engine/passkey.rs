use std::sync::Arc;

use procura_engine::{
    Result,
    identity::{AddPasskey, PasskeyRequest, SigningRequest},
    mandate::Signed,
    purchase::{Purchase, PurchaseState::Paid},
};
use procura_proof::{mandate::Confirmation, passkey::Assertion, record::PayWith};
use procura_testkit::{Ceremony, Passkey};
use serde_json::json;

use crate::{buyer::*, rig::Rig};

impl Buyer {
    /// Adds a passkey. The buyer's own, if they have one, confirms that.
    pub async fn register(&self, passkey: &Passkey) -> Result<()> {
        let begun =
            self.rig.identity.begin_adding_passkey(self.confirm(AddPasskey {}).await?).await?;
        let answer = self.rig.create(passkey, &begun);
        self.rig.identity.finish_passkey_registration(&self.account, &begun.ceremony, &answer).await
    }

    fn touch(&self, passkey: &Passkey, request: &PasskeyRequest, counter: u32) -> Assertion {
        let ceremony = Ceremony::new(&self.rig.site.relying_party(), &request.challenge.0);
        passkey.sign(&Ceremony { counter, ..ceremony })
    }

    pub async fn sign_revision(&self, passkey: &Passkey, counter: u32) -> Result<Signed> {
        let begun =
            self.rig.mandates.begin_signing(&self.account, self.revision(json!({})).await).await?;
        let assertion = self.touch(passkey, &begun.passkey, counter);
        self.rig.mandates.finish_signing(&self.account, &begun.ceremony, assertion).await
    }

    pub async fn consent(&self, passkey: &Passkey, purchase: &Purchase) -> Option<Assertion> {
        self.consent_to(passkey, purchase, purchase.pay_with_on_approval()).await
    }

    /// `None` from a guest who has no passkey.
    pub async fn own_consent(&self, purchase: &Purchase, pay_with: PayWith) -> Option<Assertion> {
        self.consent_to(self.passkey.as_ref()?, purchase, pay_with).await
    }

    pub async fn consent_to(
        &self,
        passkey: &Passkey,
        purchase: &Purchase,
        pay_with: PayWith,
    ) -> Option<Assertion> {
        // There is nothing to sign for someone whose approval is not awaited.
        let request = self.rig.purchases.approval_request(&self.account, purchase, pay_with).await;
        Some(self.touch(passkey, &request.ok()??, 0))
    }
}

/// A member who joined with this passkey, or a guest who added it after signing by their session.
async fn registered(rig: &Rig, passkey: &Arc<Passkey>) -> Buyer {
    let fields = json!({"askAboveCents": 0});
    if !rig.world.demo {
        let member = rig.invite("Demo member", Role::Buyer, passkey.clone()).await;
        return rig.equip(member, draft("Demo agent", fields)).await;
    }
    let buyer = rig.buyer(fields).await;
    buyer.register(passkey).await.unwrap();
    Buyer { passkey: Some(passkey.clone()), ..buyer }
}

#[tokio::test]
async fn only_the_mandates_passkey_approves_and_only_the_purchase_it_signed() {
    for passkey in [Passkey::es256(), Passkey::rs256()].map(Arc::new) {
        for rig in Rig::both().await {
            let buyer = registered(&rig, &passkey).await;
            let (account, spare) = (&buyer.account, Passkey::es256());
            let (first, twin) =
                (buyer.propose(turmeric(1)).await, buyer.propose(turmeric(1)).await);
            let signed = buyer.sign_revision(&passkey, 0).await.unwrap();
            assert_eq!(signed.mandate.current.claims.confirmation, Confirmation::Passkey);
            // It is added after the signing, so the mandate does not list it.
            buyer.register(&spare).await.unwrap();
            for (assertion, words) in [
                (None, "needs the passkey"),
                (buyer.consent(&spare, &first).await, "needs the passkey"),
                (buyer.consent(&passkey, &twin).await, "signed something else"),
            ] {
                rig.refuses(words, rig.purchases.approve(account, &first.id, assertion.clone()))
                    .await;
                rig.refuses(words, rig.purchases.begin_checkout(account, &first.id, assertion))
                    .await;
            }
            rig.purchases
                .approve(account, &first.id, buyer.consent(&passkey, &first).await)
                .await
                .unwrap();
            rig.pass(0).await;
            assert_eq!(buyer.state(&first).await, Paid);
            let downgrade = buyer.revision(json!({})).await;
            rig.refuses("only with a passkey", rig.mandates.confirm_mandate(account, downgrade))
                .await;
            rig.audit().await;
        }
    }
}

#[tokio::test]
async fn a_ceremony_is_for_one_mandate_one_attempt_and_ten_minutes() {
    let passkey = Arc::new(Passkey::es256());
    let rig = Rig::start().await;
    let buyer = registered(&rig, &passkey).await;
    let begin =
        async || rig.mandates.begin_signing(&buyer.account, draft("A", json!({}))).await.unwrap();
    let finish = async |begun: &SigningRequest, signed: &SigningRequest| {
        let assertion = buyer.touch(&passkey, &signed.passkey, 0);
        rig.mandates.finish_signing(&buyer.account, &begun.ceremony, assertion).await
    };
    let (spoilt, good, late) = (begin().await, begin().await, begin().await);
    rig.refuses("signed something else", finish(&spoilt, &good)).await;
    rig.refuses("already answered", finish(&spoilt, &spoilt)).await;
    let stranger = rig.person(Role::Buyer).await.account;
    let overheard = buyer.touch(&passkey, &good.passkey, 0);
    rig.refuses(
        "already answered",
        rig.mandates.finish_signing(&stranger, &good.ceremony, overheard),
    )
    .await;
    assert!(finish(&good, &good).await.unwrap().agent_token.is_some());
    rig.refuses("already answered", finish(&good, &good)).await;
    rig.pass(601).await;
    rig.refuses("has expired", finish(&late, &late)).await;
    rig.audit().await;
}

#[tokio::test]
async fn a_counter_may_stay_at_zero_but_once_it_counts_it_must_rise() {
    let passkey = Arc::new(Passkey::es256());
    let rig = Rig::start().await;
    let buyer = registered(&rig, &passkey).await;
    for counter in [0, 0, 5] {
        buyer.sign_revision(&passkey, counter).await.unwrap();
    }
    for counter in [4, 5, 0] {
        rig.refuses("did not rise", buyer.sign_revision(&passkey, counter)).await;
    }
    buyer.sign_revision(&passkey, 6).await.unwrap();
    rig.audit().await;
}

#[tokio::test]
async fn a_passkey_belongs_to_one_account_and_one_registration() {
    for rig in Rig::both().await {
        let passkey = Arc::new(Passkey::es256());
        registered(&rig, &passkey).await;
        let other = rig.buyer(json!({})).await;
        let taken = other.register(&passkey).await.unwrap_err();
        assert!(taken.to_string().contains("already registered"), "{taken}");
        let borrower = Buyer { passkey: Some(passkey.clone()), ..other.clone() };
        rig.refuses("not one of yours", borrower.sign(draft("New", json!({})))).await;
        rig.refuses("not one of yours", other.sign_revision(&passkey, 0)).await;
        let begun = rig
            .identity
            .begin_adding_passkey(other.confirm(AddPasskey {}).await.unwrap())
            .await
            .unwrap();
        let answer = Passkey::es256().register(Ceremony::new(&rig.site.relying_party(), &[0; 32]));
        let finish =
            || rig.identity.finish_passkey_registration(&other.account, &begun.ceremony, &answer);
        rig.refuses("was refused", finish()).await;
        rig.refuses("already answered", finish()).await;
    }
}

#[tokio::test]
async fn a_checkout_begun_before_the_mandate_got_its_passkey_needs_that_passkey() {
    let passkey = Arc::new(Passkey::es256());
    let (rig, buyer) = start_demo(json!({})).await;
    let (account, purchase) = (&buyer.account, buyer.propose(gift_set()).await);
    let order_id = buyer.open_checkout(&purchase).await;
    rig.world.paypal.approve_order(&order_id).await.unwrap();
    buyer.register(&passkey).await.unwrap();
    buyer.sign_revision(&passkey, 0).await.unwrap();
    rig.refuses(
        "needs the passkey",
        rig.purchases.finish_checkout(account, &purchase.id, &order_id),
    )
    .await;

    let consent = buyer.consent_to(&passkey, &purchase, PayWith::ProcessorPage).await;
    rig.purchases.begin_checkout(account, &purchase.id, consent).await.unwrap();
    rig.purchases.finish_checkout(account, &purchase.id, &order_id).await.unwrap();
    rig.pass(0).await;
    assert_eq!(buyer.state(&purchase).await, Paid);
    rig.audit().await;
}
