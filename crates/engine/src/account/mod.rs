//! People, and what each may do. A demo visitor plays every role for their own purchases; a
//! member has the roles that an operator gave them.

mod invitation;
mod session;
mod sign_in;
mod visitor;

use jiff::Timestamp;

use crate::{
    Engine, Error, Result,
    store::{Db, FromRow, Row},
};
pub use invitation::{INVITATION_LIFE, Invitation, MAX_MEMBER_NAME_CHARS, NewMember};
pub use session::{SESSION_LIFE, Session};
pub use visitor::DEFAULT_MAX_VISITORS;
pub(crate) use visitor::NOBODY;

/// Whoever holds the data directory.
pub(crate) const LOCAL_ACCOUNT: &str = "local";

/// A person who has been identified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub(crate) id: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub id: String,
    /// `None` for a demo visitor.
    pub name: Option<String>,
    pub operator: bool,
    pub may_sell: bool,
    pub passkeys: u32,
    pub created_at: Timestamp,
    demo: bool,
}

/// The buyer whose purchases an operator looks after, or `None` for all buyers.
pub(crate) type Purview = Option<String>;

macro_rules! select_profiles {
    ($rest:literal) => {
        concat!("SELECT a.*, (SELECT COUNT(*) FROM passkeys p WHERE p.account_id = a.id) AS passkeys FROM accounts a ", $rest)
    };
}

impl Engine {
    pub async fn profile(&self, account: &Account) -> Result<Profile> {
        account.profile(&mut *self.store.read().await?).await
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

    pub(crate) async fn purview(&self, account: &Account) -> Result<Purview> {
        account.purview(&mut *self.store.read().await?).await
    }

    /// For an operator.
    pub async fn members(&self, account: &Account) -> Result<Vec<Profile>> {
        let mut db = self.store.read().await?;
        account.require_host(&mut db).await?;
        sql!(select_profiles!("WHERE a.name IS NOT NULL ORDER BY a.name_key")).all(&mut db).await
    }

    pub async fn has_operator(&self) -> Result<bool> {
        let found = sql!("SELECT id FROM accounts WHERE operator = 1 LIMIT 1");
        Ok(found.optional::<(String,)>(&mut *self.store.read().await?).await?.is_some())
    }

    /// The operator answers for a seller's chargebacks. Withdrawing it hides the member's shops
    /// from everyone else, and leaves their orders to be finished.
    pub async fn allow_selling(
        &self,
        account: &Account,
        member_id: &str,
        allow: bool,
    ) -> Result<()> {
        let mut write = self.store.write().await?;
        account.require_host(write.db()).await?;
        let change = sql!(
            "UPDATE accounts SET may_sell = $2 WHERE id = $1 AND name IS NOT NULL",
            member_id,
            allow
        );
        if change.run(write.db()).await? == 0 {
            return Err(Error::NotFound("member"));
        }
        let viewer = (!allow).then_some(NOBODY);
        sql!("UPDATE sellers SET visible_to = $2 WHERE account_id = $1", member_id, viewer)
            .run(write.db())
            .await?;
        write.commit().await
    }
}

impl Account {
    pub(crate) async fn profile(&self, db: &mut Db) -> Result<Profile> {
        sql!(select_profiles!("WHERE a.id = $1"), self.id).one(db).await
    }

    /// Fails unless the account is an operator.
    pub(crate) async fn purview(&self, db: &mut Db) -> Result<Purview> {
        match self.profile(db).await? {
            Profile { demo: true, id, .. } => Ok(Some(id)),
            Profile { operator: true, .. } => Ok(None),
            _ => Err(not_an_operator()),
        }
    }

    /// Whether it operates the whole server, which no demo visitor does.
    pub(crate) async fn is_host(&self, db: &mut Db) -> Result<bool> {
        let profile = self.profile(db).await?;
        Ok(profile.operator && !profile.demo)
    }

    pub(crate) async fn require_host(&self, db: &mut Db) -> Result<()> {
        if self.is_host(db).await? { Ok(()) } else { Err(not_an_operator()) }
    }
}

fn not_an_operator() -> Error {
    Error::Forbidden("Only an operator of this server can do that.".to_owned())
}

impl FromRow for Profile {
    fn from_row(row: &Row) -> Result<Self> {
        let demo = row.get("demo")?;
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            operator: demo || row.get("operator")?,
            may_sell: demo || row.get("may_sell")?,
            passkeys: row.get("passkeys")?,
            created_at: row.get("created_at")?,
            demo,
        })
    }
}
