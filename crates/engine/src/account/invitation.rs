//! How a member joins: an operator makes the account, and its link lets one passkey be added.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::{
    Account, AuditLog, Engine, Error, PasskeyRegistration, Profile, Result,
    line::one_line,
    random::{new_id, new_token},
    store::Write,
    ticket::Ticket,
};

pub const INVITATION_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
pub const MAX_MEMBER_NAME_CHARS: usize = 60;

#[derive(Clone, Debug)]
pub struct NewMember {
    pub name: String,
    pub operator: bool,
    pub may_sell: bool,
}

/// Only its token's hash is stored, so this is the one chance to read the link.
#[derive(Clone, Debug, Serialize)]
pub struct Invitation {
    pub name: String,
    pub url: String,
}

#[derive(Serialize, Deserialize)]
struct Invited {
    account_id: String,
}

impl Ticket for Invited {
    const PURPOSE: &str = "invitation";
    const LIFE: SignedDuration = INVITATION_LIFE;
}

impl Engine {
    /// Inviting someone who has not joined yet replaces their link.
    pub async fn invite(&self, account: &Account, member: NewMember) -> Result<Invitation> {
        let mut write = self.store.write().await?;
        account.require_host(write.db()).await?;
        if member.operator {
            return Err(Error::Forbidden("An operator is made from the command line.".to_owned()));
        }
        member.invite(write, &self.origin()).await
    }

    /// Whom the link is for.
    pub async fn invited(&self, token: &str) -> Result<Profile> {
        self.profile(&self.invitee(token).await?).await
    }

    pub async fn begin_joining(&self, token: &str) -> Result<PasskeyRegistration> {
        self.start_registration(&self.invitee(token).await?).await
    }

    /// The link is used up only if the passkey is taken.
    pub async fn finish_joining(
        &self,
        token: &str,
        ceremony: &str,
        credential: &str,
    ) -> Result<Account> {
        let account = self.invitee(token).await?;
        let mut write = self.register_passkey(&account, ceremony, credential).await?;
        let _: Invited = write.redeem_ticket(None, token).await?.ok_or_else(spent)?;
        write.commit().await?;
        Ok(account)
    }

    async fn invitee(&self, token: &str) -> Result<Account> {
        let invited: Invited = self.read_ticket(token).await?.ok_or_else(spent)?;
        Ok(Account { id: invited.account_id })
    }
}

impl AuditLog {
    pub async fn add_member(&self, member: NewMember) -> Result<Invitation> {
        let origin = self.trust().await?.origin;
        member.invite(self.store.write().await?, &origin).await
    }

    /// For a member who is locked out. Their passkeys and sessions end, since a lost one may have
    /// been stolen.
    pub async fn recover_member(&self, name: &str) -> Result<Invitation> {
        let origin = self.trust().await?.origin;
        let mut write = self.store.write().await?;
        let (id, name): (String, String) =
            sql!("SELECT id, name FROM accounts WHERE name_key = $1", name.trim().to_lowercase())
                .optional(write.db())
                .await?
                .ok_or(Error::NotFound("member"))?;
        sql!("DELETE FROM passkeys WHERE account_id = $1", id).run(write.db()).await?;
        sql!("DELETE FROM sessions WHERE account_id = $1", id).run(write.db()).await?;
        link(write, Account { id }, name, &origin).await
    }
}

impl NewMember {
    async fn invite(self, mut write: Write, origin: &str) -> Result<Invitation> {
        let name = one_line("The name", &self.name, 1, MAX_MEMBER_NAME_CHARS)?;
        // `changes` is 0 until the first passkey is added, so a new link takes over no one's account.
        let row: Option<(String,)> = sql!(
            "INSERT INTO accounts (id, demo, created_at, name, name_key, operator, may_sell) VALUES ($1, 0, $2, $3, $4, $5, $6)
             ON CONFLICT (name_key) DO UPDATE SET operator = $5, may_sell = $6
             WHERE accounts.changes = 0 AND accounts.operator <= $5
             RETURNING id",
            new_id(), write.now, name, name.to_lowercase(), self.operator, self.may_sell || self.operator,
        )
        .optional(write.db())
        .await?;
        let taken = || {
            Error::conflict(format!(
                "“{name}” has an account already. If they are locked out, run: procura account recover"
            ))
        };
        let (id,) = row.ok_or_else(taken)?;
        link(write, Account { id }, name, origin).await
    }
}

async fn link(
    mut write: Write,
    account: Account,
    name: String,
    origin: &str,
) -> Result<Invitation> {
    let token = new_token("");
    sql!("DELETE FROM tickets WHERE account_id = $1", account.id).run(write.db()).await?;
    write.issue_ticket(&account, &token, &Invited { account_id: account.id.clone() }).await?;
    write.commit().await?;
    Ok(Invitation { name, url: format!("{origin}/join/{token}") })
}

fn spent() -> Error {
    Error::conflict(
        "This invitation was already used, or has expired. Ask the operator for another.",
    )
}
