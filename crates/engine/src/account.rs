//! People, and the browser sessions that stand for them.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Error, Result,
    random::{new_id, new_token, token_hash},
    ticket::Ticket,
};

pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Whoever holds the data directory.
pub(crate) const LOCAL_ACCOUNT: &str = "local";

/// A person who has been identified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub(crate) id: String,
}

#[derive(Serialize, Deserialize)]
struct SignInLink {
    account_id: String,
    destination: String,
}

impl Ticket for SignInLink {
    const PURPOSE: &str = "sign_in";
    const LIFE: SignedDuration = SignedDuration::from_mins(30);
}

impl Engine {
    /// A demo visitor: private, and with no sign-up.
    pub async fn new_visitor(&self) -> Result<Account> {
        self.require_demo()?;
        let account = Account { id: new_id() };
        let mut write = self.store.write().await?;
        sql!(
            "INSERT INTO accounts (id, demo, created_at) VALUES ($1, 1, $2)",
            account.id,
            write.now
        )
        .run(write.db())
        .await?;
        write.commit().await?;
        Ok(account)
    }

    pub(crate) async fn local_account(&self) -> Result<Account> {
        let mut write = self.store.write().await?;
        sql!(
            "INSERT INTO accounts (id, demo, created_at) VALUES ($1, 0, $2) ON CONFLICT DO NOTHING",
            LOCAL_ACCOUNT,
            write.now
        )
        .run(write.db())
        .await?;
        write.commit().await?;
        Ok(Account { id: LOCAL_ACCOUNT.to_owned() })
    }

    /// Returns the session's token, for a cookie.
    pub async fn open_session(&self, account: &Account) -> Result<String> {
        let token = new_token("");
        let mut write = self.store.write().await?;
        sql!(
            "INSERT INTO sessions (token_hash, account_id, created_at, expires_at) VALUES ($1, $2, $3, $4)",
            token_hash(&token),
            account.id,
            write.now,
            write.now.checked_add(SESSION_LIFE)?,
        )
        .run(write.db())
        .await?;
        write.commit().await?;
        Ok(token)
    }

    /// A visitor's session counts only while the server runs as a demo.
    pub async fn session_account(&self, token: &str) -> Result<Option<Account>> {
        let row = sql!(
            "SELECT a.id FROM sessions s JOIN accounts a ON a.id = s.account_id
             WHERE s.token_hash = $1 AND s.expires_at >= $2 AND a.demo <= $3",
            token_hash(token),
            self.now(),
            self.is_demo(),
        )
        .optional(&mut *self.store.read().await?)
        .await?;
        Ok(row.map(|(id,)| Account { id }))
    }

    /// A URL that signs one browser in, once, and leads to the path `destination`.
    pub async fn sign_in_link(&self, account: &Account, destination: &str) -> Result<String> {
        self.require_link_allowed(&account.id)?;
        let token = new_token("");
        let link =
            SignInLink { account_id: account.id.clone(), destination: destination.to_owned() };
        self.issue_ticket(account, &token, &link).await?;
        Ok(self.url(&format!("/sign-in/{token}")))
    }

    /// The account, and the path that the link leads to.
    pub async fn use_sign_in_link(&self, token: &str) -> Result<(Account, String)> {
        let link: SignInLink = self
            .redeem_ticket(None, token)
            .await?
            .ok_or(Error::Unauthenticated("That sign-in link was already used, or has expired."))?;
        self.require_link_allowed(&link.account_id)?;
        Ok((Account { id: link.account_id }, link.destination))
    }

    fn require_link_allowed(&self, account_id: &str) -> Result<()> {
        if account_id == LOCAL_ACCOUNT { Ok(()) } else { self.require_demo() }
    }

    pub(crate) fn require_demo(&self) -> Result<()> {
        if self.is_demo() {
            Ok(())
        } else {
            Err(Error::Forbidden("This server is not running as a demo.".to_owned()))
        }
    }
}
