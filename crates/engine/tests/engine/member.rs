//! Members, who each have a passkey, and how they join, sign and confirm.

use std::sync::Arc;

use procura_engine::{
    Result,
    catalog::SellerAccess,
    id::new_id,
    identity::{
        Account, Action, Confirmed, Invitation, NewMember, PasskeyAnswer, PasskeyRegistration,
        SignIn, SigningRequest,
    },
    mandate::{MandateDraft, Signed},
    payment::LinkWallet,
    purchase::{Order, Purchase},
};
use procura_gate::Rail;
use procura_proof::record::PayWith;
use procura_rails::WalletLink;
use procura_testkit::{Ceremony, Passkey};
use serde_json::{Value, json};
use url::Url;

use crate::{buyer::*, rig::Rig};

const SPICES: &str = "sku,title,category,price\nTURMERIC,Turmeric,spices,4.50\nGIFT-SET,Spice box,spices,40\nPHONE,Phone,electronics,24";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Buyer,
    Seller,
    Operator,
}

#[derive(Clone)]
pub struct Person {
    pub account: Account,
    /// `None` for a guest.
    pub passkey: Option<Arc<Passkey>>,
}

/// A server of two: an operator who runs a shop, and a member who buys there.
pub struct Household {
    pub rig: Rig,
    pub operator: Buyer,
    pub buyer: Buyer,
    pub shop: String,
}

impl Household {
    /// `fields` are laid over the buyer's policy.
    pub async fn start(fields: Value) -> Self {
        let rig = Rig::empty().await;
        let operator = rig.new_member("Demo operator", Role::Operator, json!({})).await;
        let buyer = rig.new_member("Demo member", Role::Buyer, fields).await;
        let shop = operator.open_shop("Demo spices", SPICES).await;
        Self { rig, operator, buyer, shop }
    }

    pub fn cart(&self, sku: &str, quantity: u32) -> Order {
        order(&self.shop, sku, quantity)
    }

    pub async fn shop_access(&self) -> SellerAccess {
        self.rig.catalogs.seller_access(&self.operator.account, &self.shop).await.unwrap()
    }
}

pub fn token_of(link: &Invitation) -> &str {
    link.url.rsplit('/').next().unwrap()
}

impl Buyer {
    pub fn own_passkey(&self) -> &Passkey {
        self.passkey.as_ref().unwrap()
    }

    pub fn person(&self) -> Person {
        Person { account: self.account.clone(), passkey: self.passkey.clone() }
    }

    pub async fn sign(&self, draft: MandateDraft) -> Result<Signed> {
        self.rig.sign(&self.person(), draft).await
    }

    pub async fn approve(&self, purchase: &Purchase) -> Result<()> {
        let consent = self.own_consent(purchase, purchase.pay_with_on_approval()).await;
        self.rig.purchases.approve(&self.account, &purchase.id, consent).await
    }

    /// Approves paying on the processor's page, and gives that page.
    pub async fn begin_checkout(&self, purchase: &Purchase) -> Result<Url> {
        let consent = self.own_consent(purchase, PayWith::ProcessorPage).await;
        self.rig.purchases.begin_checkout(&self.account, &purchase.id, consent).await
    }
}

impl Rig {
    /// Someone new, with no wallet or mandate. In a demo it is a guest, who has every role.
    pub async fn person(&self, role: Role) -> Person {
        if self.world.demo {
            return Person { account: self.demo().new_visitor().await.unwrap(), passkey: None };
        }
        self.invite(&new_id(), role, Passkey::es256().into()).await
    }

    pub async fn invite(&self, name: &str, role: Role, passkey: Arc<Passkey>) -> Person {
        let (operator, may_sell) = (role == Role::Operator, role == Role::Seller);
        let member = NewMember { name: name.into(), operator, may_sell };
        let link = self.identity.add_member(member).await.unwrap();
        Person { account: self.join_with(&link, &passkey).await, passkey: Some(passkey) }
    }

    /// With a passkey, a wallet and a signed mandate, and no address.
    async fn new_member(&self, name: &str, role: Role, fields: Value) -> Buyer {
        let member = self.invite(name, role, Passkey::es256().into()).await;
        self.equip(member, draft("Helper", fields)).await
    }

    /// Links a wallet, and signs the draft.
    pub async fn equip(&self, person: Person, draft: MandateDraft) -> Buyer {
        self.link_wallet(&person).await;
        let signed = self.sign(&person, draft).await.unwrap();
        Buyer::holding(self, person, signed)
    }

    pub async fn link_wallet(&self, person: &Person) {
        let setup_id = self.begin_linking(person).await.unwrap().setup_id;
        self.world.paypal.approve_wallet(&setup_id).await.unwrap();
        self.payments.finish_wallet_link(&person.account, &setup_id).await.unwrap();
    }

    pub async fn join(&self, link: &Invitation) -> (Account, Passkey) {
        let passkey = Passkey::es256();
        (self.join_with(link, &passkey).await, passkey)
    }

    pub async fn join_with(&self, link: &Invitation, passkey: &Passkey) -> Account {
        let begun = self.identity.begin_joining(token_of(link)).await.unwrap();
        let credential = self.create(passkey, &begun);
        let joined =
            self.identity.finish_joining(token_of(link), &begun.ceremony, &credential).await;
        joined.unwrap().account
    }

    pub async fn sign_in(&self, passkey: &Passkey) -> Result<SignIn> {
        self.identity
            .finish_sign_in(&self.touch(passkey, self.identity.begin_sign_in().await?))
            .await
    }

    pub async fn sign(&self, person: &Person, draft: MandateDraft) -> Result<Signed> {
        let Person { account, passkey } = person;
        let Some(passkey) = passkey else {
            return self.mandates.confirm_mandate(account, draft).await;
        };
        let answer = self.touch(passkey, self.mandates.begin_signing(account, draft).await?);
        self.mandates.finish_signing(account, &answer.ceremony, answer.assertion).await
    }

    pub fn create(&self, passkey: &Passkey, begun: &PasskeyRegistration) -> String {
        let challenge = begun.options.public_key.challenge.as_ref();
        passkey.register(Ceremony::new(&self.site.relying_party(), challenge))
    }

    pub fn touch(&self, passkey: &Passkey, request: SigningRequest) -> PasskeyAnswer {
        let ceremony = Ceremony::new(&self.site.relying_party(), &request.passkey.challenge.0);
        PasskeyAnswer { ceremony: request.ceremony, assertion: passkey.sign(&ceremony) }
    }

    /// With the person's passkey, or by the session if they have none.
    pub async fn confirm_as<A: Action>(&self, person: &Person, action: A) -> Result<Confirmed<A>> {
        let (account, passkey) = (&person.account, person.passkey.as_deref());
        let request = self.identity.begin_confirming(account, &action).await?;
        let answer = passkey.zip(request).map(|(passkey, request)| self.touch(passkey, request));
        self.identity.confirm(account, action, answer).await
    }

    pub async fn begin_linking(&self, person: &Person) -> Result<WalletLink> {
        let action = LinkWallet { rail: Rail::Paypal };
        self.payments.begin_wallet_link(self.confirm_as(person, action).await?).await
    }
}
