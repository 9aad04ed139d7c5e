//! From a draft to a signed mandate, or to a new revision of one.

use jiff::{SignedDuration, Timestamp};
use procura_gate::{MandateStatus, Policy, compile::MAX_TEXT_CHARS};
use procura_proof::{
    Base64Url,
    agent_key::AgentKey,
    mandate::{AgentBinding, Confirmation, MANDATE_TYP, MandateClaims, PasskeyConsent, Terms},
    passkey::Assertion,
    record::{Event, salted_hash},
};
use serde::{Deserialize, Serialize};

use super::{AGENT_TOKEN_PREFIX, Mandate, time_zone};
use crate::{
    Account, Engine, Error, PasskeyRequest, Result,
    line::one_line,
    passkey::{CEREMONY_LIFE, ceremony_over},
    random::{new_id, new_token, salt, token_hash},
    store::{Db, Write, require_storable},
    ticket::Ticket,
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
    /// With one, the agent must also sign each purchase.
    pub agent_key: Option<AgentKey>,
}

/// The revision that the person saw beside the new one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replaces {
    pub id: String,
    pub revision: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct SigningRequest {
    pub ceremony: String,
    #[serde(flatten)]
    pub passkey: PasskeyRequest,
}

#[derive(Debug)]
pub struct Signed {
    pub mandate: Mandate,
    /// For a new mandate. Only its hash is stored, so this is the one chance to read it.
    pub agent_token: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Signing {
    draft: MandateDraft,
    terms: Terms,
    nonce: Base64Url,
}

impl Ticket for Signing {
    const PURPOSE: &str = "mandate_signing";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Engine {
    /// Gives the refusal that signing would give, and changes nothing.
    pub async fn check_draft(&self, account: Option<&Account>, draft: &MandateDraft) -> Result<()> {
        match account {
            Some(account) => {
                draft.terms(&mut *self.store.read().await?, account, self.now()).await.map(drop)
            }
            None => draft.validate(self.now()),
        }
    }

    /// Signs on the strength of the browser session alone, which the mandate then says.
    pub async fn confirm_mandate(&self, account: &Account, draft: MandateDraft) -> Result<Signed> {
        let mut write = self.store.write().await?;
        let now = write.now;
        if account.profile(write.db()).await?.name.is_some() {
            return Err(Error::Forbidden("Signing a mandate needs your passkey.".to_owned()));
        }
        let terms = draft.terms(write.db(), account, now).await?;
        if draft.replaces.is_some()
            && Mandate::load(write.db(), &terms.id).await?.current.claims.passkey.is_some()
        {
            return Err(Error::Forbidden(
                "A mandate signed with a passkey can be changed only with a passkey.".to_owned(),
            ));
        }
        self.issue_mandate(write, account, draft, terms, None).await
    }

    pub async fn begin_signing(
        &self,
        account: &Account,
        draft: MandateDraft,
    ) -> Result<SigningRequest> {
        let terms = draft.terms(&mut *self.store.read().await?, account, self.now()).await?;
        let nonce = salt();
        let passkey =
            self.passkey_request(terms.challenge(&nonce)?, self.passkey_ids(account).await?);
        let ceremony = new_token("");
        self.issue_ticket(account, &ceremony, &Signing { draft, terms, nonce }).await?;
        Ok(SigningRequest { ceremony, passkey })
    }

    pub async fn finish_signing(
        &self,
        account: &Account,
        ceremony: &str,
        assertion: Assertion,
    ) -> Result<Signed> {
        let Signing { draft, terms, nonce } =
            self.redeem_ticket(Some(account), ceremony).await?.ok_or_else(ceremony_over)?;
        let mut write = self.store.write().await?;
        let now = write.now;
        // The mandate may have been changed or revoked while the passkey was being touched.
        draft.terms(write.db(), account, now).await?;
        if draft.replaces.is_some() {
            let earlier = Mandate::load(write.db(), &terms.id).await?.current.claims.passkey;
            // A session alone can register a new passkey, so a new one proves no more than that.
            if earlier.is_some_and(|old| old.assertion.credential_id != assertion.credential_id) {
                return Err(Error::Forbidden(
                    "A change needs the passkey that signed this mandate.".to_owned(),
                ));
            }
        }
        let public_key =
            self.check_assertion(&mut write, account, &assertion, terms.challenge(&nonce)?).await?;
        let consent = PasskeyConsent { nonce, public_key, assertion };
        self.issue_mandate(write, account, draft, terms, Some(consent)).await
    }

    pub(super) async fn issue_mandate(
        &self,
        mut write: Write,
        account: &Account,
        draft: MandateDraft,
        terms: Terms,
        passkey: Option<PasskeyConsent>,
    ) -> Result<Signed> {
        let (id, revision, name) = (terms.id.clone(), terms.revision, draft.agent_name.trim());
        let confirmation =
            if passkey.is_some() { Confirmation::Passkey } else { Confirmation::Session };
        let claims = MandateClaims {
            v: 1,
            iss: self.origin(),
            iat: write.now.as_second(),
            terms,
            confirmation,
            passkey,
        };
        let jws = self.sign(&mut write, MANDATE_TYP, &claims).await?;
        let agent_token = draft.replaces.is_none().then(|| new_token(AGENT_TOKEN_PREFIX));
        let saved = match &agent_token {
            Some(token) => sql!(
                "INSERT INTO mandates (id, agent_name, revision, account_id, token_hash, status, created_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)",
                id, name, revision, account.id, token_hash(token), MandateStatus::Active, write.now,
            ),
            None => sql!("UPDATE mandates SET agent_name = $2, revision = $3 WHERE id = $1", id, name, revision),
        };
        saved.run(write.db()).await?;
        self.provide_call_wallet(&mut write, account, &draft.policy).await?;
        let words_salt = salt().to_string();
        sql!(
            "INSERT INTO mandate_revisions (mandate_id, revision, jws, claims, words, words_salt)
             VALUES ($1, $2, $3, $4, $5, $6)",
            id,
            revision,
            jws,
            serde_json::to_string(&claims)?,
            draft.words,
            words_salt,
        )
        .run(write.db())
        .await?;
        let words_hash = draft.words.map(|words| salted_hash(&words_salt, &words));
        write.log_for(&id, 0, Event::Mandate { jws, words_hash }).await?;
        let mandate = Mandate::load(write.db(), &id).await?;
        write.commit().await?;
        Ok(Signed { mandate, agent_token })
    }
}

impl MandateDraft {
    /// For a new mandate that names no key.
    pub fn new(agent_name: &str, policy: Policy, words: Option<String>) -> Self {
        Self { agent_name: agent_name.to_owned(), policy, words, replaces: None, agent_key: None }
    }

    pub(crate) fn validate(&self, now: Timestamp) -> Result<()> {
        one_line("agentName", &self.agent_name, 1, MAX_AGENT_NAME_CHARS)?;
        if self.words.as_ref().is_some_and(|words| words.chars().count() > MAX_TEXT_CHARS) {
            return Err(Error::invalid(
                "words",
                format!("must be at most {MAX_TEXT_CHARS} characters"),
            ));
        }
        require_storable("words", self.words.as_deref().unwrap_or_default())?;
        self.policy.validate()?;
        time_zone(&self.policy.time_zone)?;
        if self.policy.expires_at.is_some_and(|expiry| expiry.timestamp() < now) {
            return Err(Error::invalid("expiresAt", "is in the past"));
        }
        Ok(())
    }

    /// The terms to sign, if this account may sign this draft now.
    async fn terms(&self, db: &mut Db, account: &Account, now: Timestamp) -> Result<Terms> {
        self.validate(now)?;
        let (id, revision) = match &self.replaces {
            None => (new_id(), 1),
            Some(replaces) => {
                (replaces.id.clone(), self.next_revision(db, account, replaces).await?)
            }
        };
        let others: Vec<(String,)> =
            sql!("SELECT agent_name FROM mandates WHERE account_id = $1 AND status <> 'revoked' AND id <> $2", account.id, id)
                .all(db)
                .await?;
        if others.len() >= MAX_LIVE_MANDATES {
            return Err(Error::conflict(format!(
                "You can hold {MAX_LIVE_MANDATES} mandates at once. Revoke one first."
            )));
        }
        let name = self.agent_name.trim();
        if others.iter().any(|(other,)| other.to_lowercase() == name.to_lowercase()) {
            return Err(Error::conflict(format!(
                "“{name}” already has a mandate. Change that one, or name another agent."
            )));
        }
        let cnf = self.agent_key.clone().map(|jwk| AgentBinding { jwk });
        Ok(Terms { cnf, ..Terms::new(id, revision, self.policy.clone())? })
    }

    async fn next_revision(
        &self,
        db: &mut Db,
        account: &Account,
        replaces: &Replaces,
    ) -> Result<u32> {
        let mandate = Mandate::owned(db, account, &replaces.id).await?;
        if mandate.status == MandateStatus::Revoked {
            return Err(Error::conflict("A revoked mandate cannot be changed. Write a new one."));
        }
        if mandate.current.claims.terms.revision != replaces.revision {
            return Err(Error::conflict(
                "This mandate has changed since you opened it. Review it again.",
            ));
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
