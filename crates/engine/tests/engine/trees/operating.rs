//! What an operator does with budgets, and what those above can list.

use procura_engine::{
    identity::Invitation,
    mandate::{InviteWithAccounts, PauseReason, StopRequiringBudgets},
    membership::Restriction,
};
use procura_gate::MandateStatus;

use super::*;
use crate::member::{Household, Role};

#[tokio::test]
async fn while_budgets_are_required_only_an_operator_has_a_topmost_mandate() {
    let Household { rig, operator, buyer, .. } = Household::start(json!({})).await;
    let mandates = &rig.mandates;
    assert_eq!(mandates.budgets_required().await.unwrap(), None);
    rig.refuses("Only an operator", mandates.require_budgets(&buyer.account)).await;
    assert_eq!(mandates.require_budgets(&operator.account).await.unwrap(), 1);
    assert_eq!(buyer.mandate().await.pause_reason, Some(PauseReason::BudgetRequired));
    assert_eq!(operator.mandate().await.status, MandateStatus::Active);

    let (whom, new) = ("ask Demo operator", draft("Another", json!({})));
    assert!(buyer.resume().await.unwrap_err().to_string().contains(whom));
    rig.refuses(whom, buyer.sign(buyer.revision(json!({})).await)).await;
    rig.refuses(whom, buyer.sign(new.clone())).await;
    rig.refuses(whom, mandates.invite_to_budget(&buyer.account, &new, &["Pal".into()])).await;

    let second = rig.invite("Deputy", Role::Operator, Passkey::es256().into()).await;
    let deputys = rig.root_budget(second, json!({})).await;
    deputys.give(&buyer.person(), json!({})).await.agent("Within", json!({})).await;
    rig.membership.restrict_by_name("Deputy", Restriction::Demote).await.unwrap();
    assert_eq!(deputys.mandate().await.pause_reason, Some(PauseReason::BudgetRequired));

    let by_member = buyer.confirm(StopRequiringBudgets {}).await.unwrap();
    rig.refuses("Only an operator", mandates.stop_requiring_budgets(by_member)).await;
    let confirmed = operator.confirm(StopRequiringBudgets {}).await.unwrap();
    mandates.stop_requiring_budgets(confirmed).await.unwrap();
    buyer.resume().await.unwrap();
    rig.audit().await;
}

#[tokio::test]
async fn an_operators_link_opens_an_account_only_for_a_name_that_has_none() {
    let Household { rig, operator, buyer, .. } = Household::start(json!({})).await;
    let names = ["demo MEMBER", "Sam", "Kim", "Lou"].map(String::from).to_vec();
    let action = || InviteWithAccounts { draft: draft("", json!({})), names: names.clone() };
    let (mandates, by_member) = (&rig.mandates, buyer.confirm(action()).await.unwrap());
    rig.refuses("Only an operator", mandates.invite_with_accounts(by_member)).await;
    assert!(mandates.names_without_account(&buyer.account, &names).await.unwrap().is_empty());

    let confirmed = operator.confirm(action()).await.unwrap();
    let links = mandates.invite_with_accounts(confirmed).await.unwrap();
    let [existing, sam, kim, lou] = [0, 1, 2, 3].map(|place| links[place].token.as_str());
    let link = Invitation { name: String::new(), url: sam.into(), replaces_earlier: false };
    let joined = rig.join_with(&link, &Passkey::es256()).await;
    let profile = rig.identity.profile(&joined).await.unwrap();
    assert_eq!(
        (profile.name.as_deref(), profile.operator, profile.may_sell),
        (Some("Sam"), false, false)
    );
    mandates.accept_budget(&joined, sam).await.unwrap();

    // A link that was withdrawn, or that someone with an account used, lets nobody join.
    let kims = mandates.budget_invitation(kim).await.unwrap();
    assert_eq!(kims.token_from(&links[0].seed).as_deref(), Some(kim));
    mandates.withdraw_budget_invitation(&operator.account, &kims.id).await.unwrap();
    mandates.accept_budget(&buyer.account, lou).await.unwrap();
    for token in [existing, sam, kim, lou] {
        rig.refuses("already used", rig.identity.invited(token)).await;
    }
}

#[tokio::test]
async fn what_is_beneath_is_paged_and_found_by_name() {
    let family = Family::with_root(json!({})).await;
    let (mandates, mum) = (&family.rig.mandates, family.mum().account);
    for number in 0..21 {
        family.root.agent(&format!("Émile {number:02}"), json!({})).await;
    }
    let root = mandates.overseen(&mum, &family.root.mandate_id).await.unwrap();
    for (text, page, total, first) in [
        ("", 0, 23, "Kim"),
        ("", 1, 23, "Émile 18"),
        ("", 9, 23, "Émile 18"),
        (" éMILE 2", 0, 1, "Émile 20"),
    ] {
        let found = mandates.find_children(&root, text, page).await.unwrap();
        assert_eq!((found.total, found.rows[0].agent_name.as_str()), (total, first));
    }
    let known = mandates.known_names(&family.sam.account).await.unwrap();
    assert_eq!([&mum.id, &family.kim.account.id].map(|id| known.of(id)), [Some("Mum"), None]);
}

#[tokio::test]
async fn a_new_passkey_of_the_holder_calls_for_signing_again() {
    let family = Family::with_root(json!({})).await;
    let (rig, allowance) = (&family.rig, &family.allowance);
    let lacks = async || {
        rig.mandates.lacks_new_passkey(&allowance.account, &allowance.mandate().await).await
    };
    assert!(!lacks().await);
    rig.second_passkey(&allowance.holder, &family.sam).await;
    assert!(lacks().await);
    allowance.sign(allowance.mandate().await.same_again()).await.unwrap();
    assert!(!lacks().await);
}

#[tokio::test]
async fn a_demo_household_is_erased_with_its_visitor() {
    let rig = Rig::start_demo().await;
    let demo = rig.demo_for(1);
    let visitor = demo.new_visitor().await.unwrap();
    let first = demo.start_household(&visitor, "UTC").await.unwrap();
    rig.mandates.stop(&visitor, &first, procura_engine::mandate::Stop::Revoke).await.unwrap();
    assert_ne!(demo.start_household(&visitor, "UTC").await.unwrap(), first);
    let rows = |query| rig.world.database.rows(query);
    let people =
        "SELECT name FROM accounts WHERE host_id IS NOT NULL AND cleared = 0 ORDER BY name";
    assert_eq!(rows(people).await, ["Partner (demo)", "Teenager (demo)"]);

    demo.new_visitor().await.unwrap();
    assert!(rows(people).await.is_empty());
    assert!(
        rows("SELECT id FROM mandates WHERE status <> 'revoked' OR agent_name <> ''")
            .await
            .is_empty()
    );
    rig.audit().await;
}
