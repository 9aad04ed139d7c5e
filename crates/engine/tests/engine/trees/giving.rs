//! Inviting people to budgets, and what may be signed under one.

use procura_engine::identity::INVITATION_LIFE;

use super::*;

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

#[tokio::test]
async fn one_touch_gives_the_same_allowance_to_all_who_accepted() {
    let family = Family::with_root(json!({})).await;
    let (Family { rig, root, .. }, mum) = (&family, family.mum());
    let offer = root.draft_under("Offer", json!({"budget": monthly(500)}));
    let staff = names(&["Ada", "Ben", "Cy"]);
    let links = rig.mandates.invite_to_budget(&mum.account, &offer, &staff).await.unwrap();
    let mut people = Vec::new();
    for link in &links[..2] {
        let person = rig.named(&link.name).await;
        rig.mandates.accept_budget(&person.account, &link.token).await.unwrap();
        people.push(person);
    }
    let invitations = rig.mandates.budget_invitations(&mum.account).await.unwrap();
    let drafts = invitations.into_iter().map(|it| it.draft).filter(|it| it.holder_id.is_some());
    let request = rig.mandates.begin_signing_all(&mum.account, drafts.collect()).await.unwrap();
    let answer = rig.touch(mum.key(), request);
    let all = rig.mandates.finish_signing_all(&mum.account, &answer.ceremony, answer.assertion);
    let all = all.await.unwrap();
    assert_eq!(all.len(), 2);
    for (signed, holder) in all.into_iter().zip(people) {
        assert_eq!(signed.agent_token, None);
        assert_eq!(signed.mandate.policy().holder, Some(vec![holder.key().public_key().id()]));
        let budget = Budget { giver: Buyer::holding(rig, mum.clone(), signed), holder };
        rig.refuses("buys nothing itself", budget.add_credential("Laptop")).await;
        let agent = budget.agent("Lunch", json!({})).await;
        assert_eq!(agent.try_buying(turmeric(1)).await, "paid");
        assert_eq!(agent.try_buying(turmeric(1)).await, "blocked budget_above");
    }
    let left = rig.mandates.budget_invitations(&mum.account).await.unwrap();
    assert_eq!(Vec::from_iter(left.iter().map(|it| &it.draft.agent_name)), ["Cy"]);
    family.audit().await;
}

#[tokio::test]
async fn a_batch_is_signed_whole_or_not_at_all() {
    let family = Family::with_root(json!({})).await;
    let Family { rig, allowance, sam, .. } = &family;
    let drafts = ["One", "one"].map(|name| allowance.draft_under(name, json!({})));
    let request = rig.mandates.begin_signing_all(&sam.account, drafts.into()).await.unwrap();
    let answer = rig.touch(sam.own_passkey(), request);
    let finish = rig.mandates.finish_signing_all(&sam.account, &answer.ceremony, answer.assertion);
    rig.refuses("already has a mandate", finish).await;
    family.audit().await;
}

#[tokio::test]
async fn an_invitation_serves_one_person_once_and_gives_nothing_until_it_is_signed() {
    let family = Family::with_root(json!({})).await;
    let (Family { rig, root, kim, .. }, mum) = (&family, family.mum());
    let (offer, ada) = (root.draft_under("Offer", json!({})), rig.named("Ada").await);
    let invite =
        async |list| rig.mandates.invite_to_budget(&mum.account, &offer, &names(list)).await;
    rig.refuses("must name someone", invite(&[])).await;
    rig.refuses("named twice", invite(&["Ada", "ada "])).await;
    rig.refuses("already has a budget", invite(&["Sam"])).await;
    let for_ada = MandateDraft { holder_id: Some(ada.account.id.clone()), ..offer.clone() };
    rig.refuses("has not accepted", rig.sign(&mum, for_ada.clone())).await;

    let links = invite(&["Ada", "Ben"]).await.unwrap();
    rig.refuses("is your own", rig.mandates.accept_budget(&mum.account, &links[0].token)).await;
    let accepted = rig.mandates.accept_budget(&ada.account, &links[0].token).await.unwrap();
    let used = "was already accepted";
    rig.refuses(used, rig.mandates.accept_budget(&kim.account, &links[0].token)).await;
    rig.refuses("No such mandate", rig.sign(&ada, for_ada.clone())).await;
    let withdraw = |account| rig.mandates.withdraw_budget_invitation(account, &accepted.id);
    rig.refuses("No such invitation", withdraw(&ada.account)).await;
    withdraw(&mum.account).await.unwrap();
    rig.refuses("has not accepted", rig.sign(&mum, for_ada)).await;

    rig.pass(INVITATION_LIFE.as_secs() + 1).await;
    rig.refuses(used, rig.mandates.accept_budget(&ada.account, &links[1].token)).await;
    invite(&["Ben"]).await.unwrap();
    family.audit().await;
}

#[tokio::test]
async fn a_demo_visitor_cannot_take_up_a_members_invitation() {
    let rig = Rig::start_demo().await;
    let (mum, visitor) = (rig.named("Mum").await, rig.person(Role::Buyer).await);
    let (offer, sam) = (draft("Offer", json!({})), names(&["Sam"]));
    let links = rig.mandates.invite_to_budget(&mum.account, &offer, &sam).await.unwrap();
    rig.refuses("demo visitor", rig.mandates.accept_budget(&visitor.account, &links[0].token))
        .await;
    rig.audit().await;
}

#[tokio::test]
async fn a_tree_is_four_deep_and_ends_in_an_agent() {
    let family = Family::with_root(json!({"budget": monthly(500)})).await;
    let Family { rig, allowance, .. } = &family;
    let third = allowance.give(&rig.named("Ada").await, json!({})).await;
    let fourth = third.agent("Lunch", json!({})).await;
    let holder_id = Some(third.holder.account.id.clone());
    let budget = MandateDraft { holder_id, ..third.draft_under("Deeper", json!({})) };
    rig.refuses("4 deep at most", fourth.sign(budget)).await;
    let fifth = draft("Deeper", json!({"parent": fourth.mandate_id}));
    rig.refuses("4 deep at most", fourth.sign(fifth)).await;
    assert_eq!(fourth.buy(turmeric(1)).await.decision.above.len(), 3);
    assert_eq!(fourth.try_buying(turmeric(1)).await, "blocked budget_above");
    family.audit().await;
}

#[tokio::test]
async fn a_child_keeps_its_parent_and_its_currency() {
    let family = Family::with_root(json!({"budget": monthly(500)})).await;
    let Family { rig, root, allowance, sam, .. } = &family;
    let euros = allowance.draft_under("Abroad", json!({"currency": "EUR"}));
    rig.refuses("must be USD", sam.sign(euros)).await;
    for fields in [json!({}), json!({"parent": root.mandate_id})] {
        let revised = sam.revise(fields).await.unwrap().mandate;
        assert_eq!(revised.parent_id().as_ref(), Some(&allowance.mandate_id));
    }
    assert_eq!(sam.try_buying(turmeric(1)).await, "paid");
    assert_eq!(sam.try_buying(turmeric(1)).await, "blocked budget_above");
    family.audit().await;
}
