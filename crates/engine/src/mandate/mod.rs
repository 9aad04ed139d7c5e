//! Mandates: reading them, and the agent tokens that stand for them.

mod budget;
mod calendar;
mod intent_file;
mod model_draft;
mod signing;
mod status;
mod tally;
mod usage;

use jiff::{Timestamp, tz::TimeZone};
use procura_gate::{MandateStatus, Policy, RuleResult, mandate_active};
use procura_proof::{Digest, agent_key::AgentKey, mandate::MandateClaims};

use crate::{
    Account, Engine, Error, Result,
    random::{new_token, token_hash},
    store::{Batch, Db, FromRow, Question, Row, Store},
};
pub use budget::{BudgetStatus, BurnDown};
pub(crate) use calendar::period_at;
pub use calendar::{setting_in, time_zone};
pub use signing::{MandateDraft, Replaces, Signed, SigningRequest};
pub use status::StatusChange;
pub(crate) use tally::{NewHolds, Tally};
pub(crate) use usage::usages;

const AGENT_TOKEN_PREFIX: &str = "procura_agent_";

#[derive(Clone, Debug)]
pub struct Mandate {
    pub id: String,
    pub(crate) account_id: String,
    /// The person's own label. It is in no signed thing.
    pub agent_name: String,
    pub status: MandateStatus,
    pub created_at: Timestamp,
    pub(crate) purchase_count: u32,
    pub current: Revision,
}

/// One signed version of a mandate.
#[derive(Clone, Debug)]
pub struct Revision {
    pub jws: String,
    pub claims: MandateClaims,
    /// What the person typed, if the policy came from words.
    pub words: Option<String>,
}

/// The holder of a mandate's token.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) mandate: Mandate,
}

/// Whose token this is.
pub struct TokenQuestion {
    hash: Digest,
    visitors_too: bool,
}

macro_rules! select_mandates {
    ($(also $column:literal,)? $rest:literal) => {
        concat!(
            "SELECT ",
            $($column, ", ",)?
            "m.id, m.account_id, m.agent_name, m.status, m.created_at, m.purchase_count, r.jws, r.claims, r.words
             FROM mandates m JOIN mandate_revisions r ON r.mandate_id = m.id AND r.revision = m.revision ",
            $rest
        )
    };
}

impl Engine {
    /// Newest first, with revoked ones last.
    pub async fn mandates(&self, account: &Account) -> Result<Vec<Mandate>> {
        sql!(
            select_mandates!(
                "WHERE m.account_id = $1 ORDER BY m.status = 'revoked', m.created_at DESC, m.id"
            ),
            account.id
        )
        .all(&mut *self.store.read().await?)
        .await
    }

    pub async fn mandate(&self, account: &Account, id: &str) -> Result<Mandate> {
        Mandate::owned(&mut *self.store.read().await?, account, id).await
    }

    /// `base`, or `base 2` and so on if a mandate already has that name.
    pub async fn unused_agent_name(&self, account: Option<&Account>, base: &str) -> Result<String> {
        let taken = match account {
            Some(account) => self.mandates(account).await?,
            None => Vec::new(),
        };
        let mut names =
            std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base} {number}")));
        Ok(names
            .find(|name| !taken.iter().any(|m| m.agent_name.eq_ignore_ascii_case(name)))
            .unwrap_or_default())
    }

    /// A revoked mandate's token still identifies its agent, so that rule 1 can log the refusal.
    pub async fn agent(&self, token: &str) -> Result<Agent> {
        let question = TokenQuestion { hash: token_hash(token), visitors_too: self.is_demo() };
        let mandate = self.gatherers.tokens.ask(question).await?;
        mandate
            .map(|mandate| Agent { mandate })
            .ok_or(Error::Unauthenticated("That agent token is not valid."))
    }

    /// The old token stops working at once.
    pub async fn replace_agent_token(&self, account: &Account, id: &str) -> Result<String> {
        let token = new_token(AGENT_TOKEN_PREFIX);
        let mut write = self.store.write().await?;
        Mandate::owned(write.db(), account, id).await?;
        sql!("UPDATE mandates SET token_hash = $2 WHERE id = $1", id, token_hash(&token))
            .run(write.db())
            .await?;
        write.commit().await?;
        Ok(token)
    }
}

impl Question for TokenQuestion {
    type Answer = Option<Mandate>;

    async fn answer_all(store: &Store, tokens: &[Self]) -> Result<Vec<Self::Answer>> {
        let batch = Batch::of(tokens, |it| cells! { hash: it.hash, visitors_too: it.visitors_too });
        let query = select_mandates!(
            also "b.place",
            "JOIN batch b ON m.token_hash = b.hash JOIN accounts a ON a.id = m.account_id
             WHERE a.demo <= b.visitors_too"
        );
        batch.find(&mut *store.read().await?, query).await
    }
}

impl Agent {
    pub fn mandate(&self) -> &Mandate {
        &self.mandate
    }
}

impl Mandate {
    pub fn policy(&self) -> &Policy {
        &self.current.claims.terms.policy
    }

    pub fn agent_key(&self) -> Option<&AgentKey> {
        self.current.claims.terms.cnf.as_ref().map(|binding| &binding.jwk)
    }

    pub fn zone(&self) -> TimeZone {
        time_zone(&self.policy().time_zone).unwrap_or(TimeZone::UTC)
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        mandate_active(self.policy(), MandateStatus::Active, now).result != RuleResult::Pass
    }

    pub(crate) async fn load(db: &mut Db, id: &str) -> Result<Self> {
        sql!(select_mandates!("WHERE m.id = $1"), id)
            .optional(db)
            .await?
            .ok_or(Error::NotFound("mandate"))
    }

    pub(crate) async fn owned(db: &mut Db, account: &Account, id: &str) -> Result<Self> {
        let mandate = Self::load(db, id).await?;
        if mandate.account_id == account.id { Ok(mandate) } else { Err(Error::NotFound("mandate")) }
    }
}

impl Revision {
    pub(crate) async fn load(db: &mut Db, mandate_id: &str, revision: u32) -> Result<Self> {
        sql!("SELECT jws, claims, words FROM mandate_revisions WHERE mandate_id = $1 AND revision = $2", mandate_id, revision)
            .one(db)
            .await
    }
}

impl FromRow for Mandate {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            account_id: row.get("account_id")?,
            agent_name: row.get("agent_name")?,
            status: row.get("status")?,
            created_at: row.get("created_at")?,
            purchase_count: row.get("purchase_count")?,
            current: Revision::from_row(row)?,
        })
    }
}

impl FromRow for Revision {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { jws: row.get("jws")?, claims: row.json("claims")?, words: row.get("words")? })
    }
}
