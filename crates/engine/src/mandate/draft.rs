//! A mandate before it is signed, and whether this account may sign it.

use jiff::Timestamp;
use procura_gate::{MandateStatus, Policy};
use procura_language::MAX_TEXT_CHARS;
use procura_proof::{
    agent_key::AgentKey,
    mandate::{AgentBinding, Terms},
};
use serde::{Deserialize, Serialize};

use super::{Mandate, MandateRefusal, time_zone};
use crate::{
    Error, Result,
    catalog::Shop,
    db::Conn,
    id::{MandateId, new_id},
    identity::{Account, Signers},
    validate::{require_storable, single_line},
};

const MAX_AGENT_NAME_CHARS: usize = 60;

const MAX_LIVE_MANDATES: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MandateDraft {
    pub agent_name: String,
    pub policy: Policy,
    pub words: Option<String>,
    pub replaces: Option<Replaces>,
    /// If set, the agent must also sign each purchase with this key.
    pub agent_key: Option<AgentKey>,
}

/// The mandate revision that a draft replaces: the one that the person reviewed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replaces {
    pub id: MandateId,
    pub revision: u32,
}

impl MandateDraft {
    /// A draft of a new mandate, with no agent key.
    pub fn new(agent_name: &str, policy: Policy, words: Option<String>) -> Self {
        Self { agent_name: agent_name.to_owned(), policy, words, replaces: None, agent_key: None }
    }

    pub(crate) fn validate(&self, now: Timestamp) -> Result<()> {
        single_line("agentName", &self.agent_name, 1, MAX_AGENT_NAME_CHARS)?;
        if self.words.as_ref().is_some_and(|words| words.chars().count() > MAX_TEXT_CHARS) {
            return Err(Error::invalid(
                "words",
                format!("must be at most {MAX_TEXT_CHARS} characters"),
            ));
        }
        require_storable("words", self.words.as_deref().unwrap_or_default())?;
        self.policy.validate()?;
        time_zone(&self.policy.time_zone)?;
        if self.policy.has_ended(now) {
            return Err(Error::invalid("expiresAt", "is in the past"));
        }
        Ok(())
    }

    pub(super) async fn signers(&self, conn: &mut Conn, account: &Account) -> Result<Signers> {
        let earlier = match &self.replaces {
            Some(replaces) => Some(Mandate::owned(conn, account, &replaces.id).await?),
            None => None,
        };
        Signers::of(conn, &account.id, earlier.and_then(|it| it.passkey_id())).await
    }

    /// The terms to sign, if this account may sign this draft now.
    pub(super) async fn terms(
        &self,
        conn: &mut Conn,
        account: &Account,
        now: Timestamp,
    ) -> Result<Terms> {
        self.validate(now)?;
        let (id, revision) = match &self.replaces {
            None => (new_id(), 1),
            Some(replaces) => {
                (replaces.id.to_string(), self.next_revision(conn, account, replaces).await?)
            }
        };
        let others: Vec<(String,)> =
            sql!("SELECT agent_name FROM mandates WHERE account_id = $1 AND status <> 'revoked' AND id <> $2", account.id, id)
                .all(conn)
                .await?;
        if others.len() >= MAX_LIVE_MANDATES {
            return Err(MandateRefusal::TooManyMandates.because(format!(
                "You can hold {MAX_LIVE_MANDATES} mandates at once. Revoke one first."
            )));
        }
        let name = self.agent_name.trim();
        if others.iter().any(|(other,)| other.to_lowercase() == name.to_lowercase()) {
            return Err(MandateRefusal::AgentNameTaken.because(format!(
                "“{name}” already has a mandate. Change that one, or name another agent."
            )));
        }
        let cnf = self.agent_key.clone().map(|jwk| AgentBinding { jwk });
        // The readback shows the names that the shops have now, whatever the draft calls them.
        let (shops, mut policy) =
            (Shop::visible(conn, &account.into()).await?, self.policy.clone());
        policy.name_sellers(&Vec::from_iter(shops.into_iter().map(|shop| shop.seller)));
        policy.validate()?;
        Ok(Terms { cnf, ..Terms::new(id, revision, policy)? })
    }

    async fn next_revision(
        &self,
        conn: &mut Conn,
        account: &Account,
        replaces: &Replaces,
    ) -> Result<u32> {
        let mandate = Mandate::owned(conn, account, &replaces.id).await?;
        if mandate.status == MandateStatus::Revoked {
            return Err(MandateRefusal::MandateRevoked
                .because("A revoked mandate cannot be changed. Write a new one."));
        }
        if mandate.current.claims.terms.revision != replaces.revision {
            return Err(MandateRefusal::RevisionOutdated
                .because("This mandate has changed since you opened it. Review it again."));
        }
        let currency = mandate.policy().currency;
        if self.policy.currency != currency {
            return Err(Error::invalid(
                "currency",
                format!("must stay {currency}; write a new mandate for another one"),
            ));
        }
        Ok(replaces.revision + 1)
    }
}
