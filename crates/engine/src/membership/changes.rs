//! What an operator can do to a member, on the People page or the command line.

use serde::Serialize;
use strum::EnumString;

use super::{Membership, MembershipRefusal, recovery::end_access};
use crate::{
    Result,
    db::Tx,
    id::AccountId,
    identity::{Account, Action, Confirmed, MemberStatus, Profile},
    mandate::{Mandate, PauseReason},
    notification::erase_notifications,
    outbox::{Notice, Topic},
};

/// A reversible change that only takes rights away, so it needs no passkey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Restriction {
    /// Signs them out, pauses their mandates, and closes their shops.
    Suspend,
    /// Cancels their link. Someone who never joined is removed.
    Uninvite,
    Demote,
    /// Hides their shops from buyers, and leaves their orders to be finished.
    StopSelling,
}

/// A change that grants rights or is irreversible, so it needs a passkey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MemberChange {
    /// Their mandates stay paused until they resume them.
    Reinstate,
    Promote,
    AllowSelling,
    /// Revokes their mandates, and deletes their passkeys, tokens, wallets, channels and address.
    Remove,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeMember {
    pub member_id: AccountId,
    pub change: MemberChange,
}

impl Action for ChangeMember {
    const NAME: &str = "change_member";
}

impl Membership {
    /// Every member. Only a server operator may call it.
    pub async fn list(&self, account: &Account) -> Result<Vec<Profile>> {
        let mut conn = self.db.read().await?;
        account.require_server_operator(&mut conn).await?;
        Profile::members(&mut conn).await
    }

    /// One member. Only a server operator may call it.
    pub async fn member(&self, account: &Account, id: &AccountId) -> Result<Profile> {
        let mut conn = self.db.read().await?;
        account.require_server_operator(&mut conn).await?;
        Profile::of_member(&mut conn, id).await
    }

    pub async fn restrict_member(
        &self,
        account: &Account,
        member_id: &AccountId,
        restriction: Restriction,
    ) -> Result<()> {
        let mut tx = self.db.begin().await?;
        account.require_server_operator(tx.conn()).await?;
        if matches!(restriction, Restriction::Suspend | Restriction::Demote) {
            require_other(account, member_id)?;
        }
        let member = Profile::of_member(tx.conn(), member_id).await?;
        self.restrict(&mut tx, member, restriction).await?;
        tx.commit().await
    }

    pub async fn change_member(&self, confirmed: Confirmed<ChangeMember>) -> Result<()> {
        let ChangeMember { member_id, change } = confirmed.action();
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        confirmed.account().require_server_operator(tx.conn()).await?;
        if *change == MemberChange::Remove {
            require_other(confirmed.account(), member_id)?;
        }
        let member = Profile::of_member(tx.conn(), member_id).await?;
        self.change(&mut tx, member, *change).await?;
        tx.commit().await
    }
}

impl Membership {
    /// Every member. This and the `_by_name` methods are for the command line, and check no role.
    pub async fn all_members(&self) -> Result<Vec<Profile>> {
        Profile::members(&mut *self.db.read().await?).await
    }

    pub async fn restrict_by_name(&self, name: &str, restriction: Restriction) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let member = Profile::named(tx.conn(), name).await?;
        self.restrict(&mut tx, member, restriction).await?;
        tx.commit().await
    }

    pub async fn change_by_name(&self, name: &str, change: MemberChange) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let member = Profile::named(tx.conn(), name).await?;
        tx.log_command(&ChangeMember { member_id: member.id.clone(), change }).await?;
        self.change(&mut tx, member, change).await?;
        tx.commit().await
    }
}

impl Membership {
    async fn restrict(
        &self,
        tx: &mut Tx,
        mut member: Profile,
        restriction: Restriction,
    ) -> Result<()> {
        let (account, invited) = (member.id.clone(), member.status == MemberStatus::Invited);
        match restriction {
            Restriction::Suspend if invited => {
                return Err(MembershipRefusal::NotJoined
                    .because("They have not joined. Cancel their invitation instead."));
            }
            Restriction::Suspend => {
                member.status = MemberStatus::Suspended;
                tx.end_sessions(&account).await?;
                for mandate in Mandate::unrevoked(tx.conn(), Some(&account)).await? {
                    self.mandates.pause(tx, &mandate, Some(PauseReason::Suspension)).await?;
                }
            }
            Restriction::Uninvite if invited => return self.remove(tx, member).await,
            Restriction::Uninvite if member.has_link => tx.void_one_time_tokens(&account).await?,
            Restriction::Uninvite => {
                return Err(MembershipRefusal::NoUnusedLink
                    .because("They have joined, and have no unused link."));
            }
            Restriction::Demote => {
                save(tx, &Profile { operator: false, ..member }).await?;
                return self.mandates.enforce_budget_requirement(tx).await.map(drop);
            }
            Restriction::StopSelling => member.may_sell = false,
        }
        save(tx, &member).await
    }

    async fn change(&self, tx: &mut Tx, mut member: Profile, change: MemberChange) -> Result<()> {
        let news = match change {
            MemberChange::Reinstate if member.status == MemberStatus::Suspended => {
                member.status = MemberStatus::Active;
                "Your account was reinstated"
            }
            MemberChange::Reinstate => {
                return Err(MembershipRefusal::NotSuspended.because("They are not suspended."));
            }
            MemberChange::Promote => {
                (member.operator, member.may_sell) = (true, true);
                "You are now an operator"
            }
            MemberChange::AllowSelling => {
                member.may_sell = true;
                "You may now open shops"
            }
            MemberChange::Remove => return self.remove(tx, member).await,
        };
        let notice = Notice::new(Topic::Account, news, "An operator made this change.", "/account");
        tx.notify(&member.id, &notice).await?;
        save(tx, &member).await
    }

    /// Removes a member and frees their name. Their open orders are still refunded or paid out.
    async fn remove(&self, tx: &mut Tx, member: Profile) -> Result<()> {
        let account = member.id.clone();
        for mandate in Mandate::unrevoked(tx.conn(), Some(&account)).await? {
            self.mandates.revoke(tx, &mandate, None).await?;
            mandate.revoke_credentials(tx, None).await?;
        }
        for budget in Mandate::held_by(tx.conn(), &account).await? {
            self.mandates.revoke(tx, &budget, None).await?;
        }
        end_access(tx, &account).await?;
        erase_notifications(tx, &account).await?;
        member.erase_name_and_address(tx).await?;
        let (status, operator, may_sell) = (MemberStatus::Removed, false, false);
        save(tx, &Profile { status, operator, may_sell, ..member }).await
    }
}

/// Stores the member's status and roles, and shows their shops only while they may sell.
async fn save(tx: &mut Tx, member: &Profile) -> Result<()> {
    member.save(tx).await?;
    tx.show_shops_of(&member.id, member.may_sell && member.status == MemberStatus::Active).await
}

/// Refuses an operator's action on their own account, which could leave the server with no
/// operator.
fn require_other(account: &Account, member_id: &AccountId) -> Result<()> {
    if account.id == *member_id {
        return Err(MembershipRefusal::OwnAccount
            .because("You cannot do that to yourself. Ask another operator."));
    }
    Ok(())
}
