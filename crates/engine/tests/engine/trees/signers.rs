//! A mandate lists all of its signer's passkeys, and a budget all of its holder's.

use procura_engine::{mandate::Stop, membership::RemovePasskey, purchase::PurchaseState::*};

use super::*;

async fn remove(rig: &Rig, with: &Person, lost: &Person) {
    let action = RemovePasskey { passkey_id: lost.key().id().to_string() };
    rig.membership.remove_passkey(rig.confirm_as(with, action).await.unwrap(), None).await.unwrap();
}

#[tokio::test]
async fn a_listed_passkey_carries_on_after_the_first_is_removed_and_an_unlisted_one_cannot() {
    let (rig, phone) = start(json!({})).await;
    let laptop = phone.acted_on_by(&rig.second_passkey(&phone.person(), &phone).await);
    rig.refuses("list for you", laptop.revise(json!({}))).await;
    phone.revise(json!({"askAboveCents": 0})).await.unwrap();
    let (_, pinned) = phone.bundle(None).await;
    let unlisted = phone.acted_on_by(&rig.second_passkey(&phone.person(), &phone).await);

    remove(&rig, &laptop.person(), &phone.person()).await;
    rig.refuses("cannot confirm", unlisted.resume()).await;
    laptop.resume().await.unwrap();
    rig.refuses("not valid", phone.send("old token", turmeric(1))).await;
    let laptop = Buyer { token: laptop.add_credential("New").await.unwrap(), ..laptop };
    let held = laptop.propose(turmeric(1)).await;
    rig.refuses("needs the passkey", unlisted.approve(&held)).await;
    rig.refuses("list for you", unlisted.revise(json!({}))).await;
    laptop.approve(&held).await.unwrap();
    laptop.revise(json!({})).await.unwrap();
    rig.pass(0).await;
    assert_eq!(laptop.state(&held).await, Paid);

    // The earlier pins follow to the listed key, and the report says that they do not name it.
    let (bundle, trust) = laptop.bundle(None).await;
    assert_eq!(assert_valid(&bundle, &pinned, &[]).tally.unpinned_consents, 1);
    assert_eq!(assert_valid(&bundle, &trust, &[]).tally.unpinned_consents, 0);
    rig.audit().await;
}

#[tokio::test]
async fn a_token_that_a_stolen_second_passkey_added_goes_with_that_passkey() {
    let (rig, buyer) = start(json!({})).await;
    let thief = buyer.acted_on_by(&rig.second_passkey(&buyer.person(), &buyer).await);
    buyer.revise(json!({})).await.unwrap();
    let untouched = buyer.with_another_mandate("Untouched").await;
    let thief = Buyer { token: thief.add_credential("Laptop").await.unwrap(), ..thief };
    remove(&rig, &buyer.person(), &thief.person()).await;
    buyer.resume().await.unwrap();
    rig.refuses("not valid", thief.send("key", turmeric(1))).await;
    assert_eq!(untouched.try_buying(turmeric(1)).await, "paid");
    rig.audit().await;
}

#[tokio::test]
async fn a_holders_new_passkey_works_once_their_budget_is_signed_again() {
    let family = Family::with_root(json!({})).await;
    let Family { rig, allowance, sam, .. } = &family;
    let laptop = rig.second_passkey(&sam.person(), sam).await;
    let another = || allowance.draft_under("Another", json!({}));
    rig.refuses("list for you", rig.sign(&laptop, another())).await;
    remove(rig, &laptop, &sam.person()).await;
    rig.refuses("sign it again", rig.sign(&laptop, another())).await;
    // Resuming from above must not wake the tokens of a stolen passkey.
    sam.resume_as(&family.mum()).await.unwrap();
    rig.refuses("not valid", sam.send("key", turmeric(1))).await;
    sam.stop(Stop::Revoke).await;

    allowance.revise(json!({})).await.unwrap();
    let agent = Buyer::holding(rig, laptop.clone(), rig.sign(&laptop, another()).await.unwrap());
    assert_eq!(agent.try_buying(turmeric(1)).await, "paid");
    family.audit().await;
}
