//! Signing a draft, as a new mandate or as a new revision of one.

use jiff::SignedDuration;
use procura_gate::MandateStatus;
use procura_proof::{
    Base64Url,
    mandate::{Confirmation, MANDATE_TYP, MandateClaims, PasskeyConsent, Terms},
    passkey::Assertion,
    record::{Event, salted_hash},
};
use serde::{Deserialize, Serialize};

use super::{Mandate, MandateDraft, MandateRefusal, Mandates};
use crate::{
    Result,
    amount::Cents,
    db::Tx,
    id::MandateId,
    identity::{
        Account, Action, CEREMONY_LIFE, Confirmed, OneTimeToken, Signers, SigningRequest,
        ceremony_over, require_guest,
    },
    token::{new_token, salt},
};

const FIRST_CREDENTIAL: &str = "First token";
#[derive(Debug)]
pub struct Signed {
    pub mandate: Mandate,
    /// Set for a new mandate. Only its hash is stored, so it cannot be read again.
    pub agent_token: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Signing {
    draft: MandateDraft,
    terms: Terms,
    nonce: Base64Url,
}

impl OneTimeToken for Signing {
    const PURPOSE: &str = "mandate_signing";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Mandates {
    /// A dry run of signing: returns the error that signing would, and changes nothing.
    pub async fn check_draft(&self, account: Option<&Account>, draft: &MandateDraft) -> Result<()> {
        match account {
            Some(account) => {
                draft.terms(&mut *self.db.read().await?, account, self.db.now()).await.map(drop)
            }
            None => draft.validate(self.db.now()),
        }
    }

    /// Issues a mandate confirmed by the session alone, and records that in it. Only a guest who
    /// has no passkey can.
    pub async fn confirm_mandate(&self, account: &Account, draft: MandateDraft) -> Result<Signed> {
        let mut tx = self.db.begin().await?;
        if !account.profile(tx.conn()).await?.confirms_by_session() {
            return Err(MandateRefusal::SigningNeedsPasskey
                .because("This account can sign or change a mandate only with a passkey."));
        }
        self.issue_unsigned(tx, account, draft).await
    }

    /// Issues a guest's draft with no signature of its own, as part of another action that they confirmed.
    pub async fn issue_for_guest(
        &self,
        confirmed: &Confirmed<impl Action>,
        draft: MandateDraft,
    ) -> Result<Signed> {
        let mut tx = self.identity.begin_confirmed(confirmed).await?;
        require_guest(tx.conn(), &confirmed.account().id).await?;
        self.issue_unsigned(tx, confirmed.account(), draft).await
    }

    async fn issue_unsigned(
        &self,
        mut tx: Tx,
        account: &Account,
        draft: MandateDraft,
    ) -> Result<Signed> {
        let now = tx.now;
        let terms = draft.terms(tx.conn(), account, now).await?;
        self.issue_mandate(tx, account, draft, terms, None).await
    }

    /// Starts the passkey ceremony for a draft. The request lists no passkey if the account has yet
    /// to make one.
    pub async fn begin_signing(
        &self,
        account: &Account,
        draft: MandateDraft,
    ) -> Result<SigningRequest> {
        let mut conn = self.db.read().await?;
        let terms = draft.terms(&mut conn, account, self.db.now()).await?;
        let ids = match draft.signers(&mut conn, account).await? {
            Signers::Passkeys(ids) => ids,
            Signers::Session => Vec::new(),
        };
        drop(conn);
        let nonce = salt();
        let passkey = self.identity.passkey_request(terms.challenge(&nonce)?, ids);
        let ceremony = new_token("");
        self.identity
            .issue_one_time(&account.id, &ceremony, &Signing { draft, terms, nonce })
            .await?;
        Ok(SigningRequest { ceremony, passkey })
    }

    pub async fn finish_signing(
        &self,
        account: &Account,
        ceremony: &str,
        assertion: Assertion,
    ) -> Result<Signed> {
        let Signing { draft, terms, nonce } = self
            .identity
            .redeem_one_time(Some(account), ceremony)
            .await?
            .ok_or_else(ceremony_over)?;
        let mut tx = self.db.begin().await?;
        let now = tx.now;
        // Check again: the mandate may have been changed or revoked during the ceremony.
        draft.terms(tx.conn(), account, now).await?;
        if draft.replaces.is_some()
            && !draft.signers(tx.conn(), account).await?.admit(Some(&assertion))
        {
            return Err(MandateRefusal::ChangeNeedsOwnPasskey
                .because("A change needs the passkey that signed this mandate."));
        }
        let public_key = self
            .identity
            .check_assertion(&mut tx, account, &assertion, terms.challenge(&nonce)?)
            .await?;
        let consent = PasskeyConsent { nonce, public_key, assertion };
        self.issue_mandate(tx, account, draft, terms, Some(consent)).await
    }

    pub(super) async fn issue_mandate(
        &self,
        mut tx: Tx,
        account: &Account,
        draft: MandateDraft,
        terms: Terms,
        passkey: Option<PasskeyConsent>,
    ) -> Result<Signed> {
        let draft = MandateDraft { policy: terms.policy.clone(), ..draft };
        let (id, revision, name) =
            (MandateId::from(terms.id.clone()), terms.revision, draft.agent_name.trim());
        let confirmation =
            if passkey.is_some() { Confirmation::Passkey } else { Confirmation::Session };
        let claims = MandateClaims {
            v: 1,
            iss: self.site.origin(),
            iat: tx.now.as_second(),
            terms,
            confirmation,
            passkey,
        };
        let jws = self.log.sign(&mut tx, MANDATE_TYP, &claims).await?;
        let earlier = match draft.replaces {
            Some(_) => Some(Mandate::load(tx.conn(), &id).await?),
            None => None,
        };
        let saved = match earlier {
            None => sql!(
                "INSERT INTO mandates (id, unused, agent_name, revision, account_id, status, created_at)
                 VALUES ($1, $1, $2, $3, $4, $5, $6)",
                id, name, revision, account.id, MandateStatus::Active, tx.now,
            ),
            Some(_) => sql!("UPDATE mandates SET agent_name = $2, revision = $3, inactive_refusals = 0 WHERE id = $1", id, name, revision),
        };
        saved.run(tx.conn()).await?;
        if earlier.is_none() {
            tx.start_chain(&id, &account.id).await?;
        }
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
        .run(tx.conn())
        .await?;
        let words_hash = draft.words.as_ref().map(|words| salted_hash(&words_salt, words));
        tx.log_for(&id, Cents::ZERO, Event::Mandate { jws, words_hash }).await?;
        if let Some(earlier) = &earlier {
            self.holds.release_disallowed(&mut tx, earlier, &draft).await?;
        }
        let (mandate, mut agent_token) = (Mandate::load(tx.conn(), &id).await?, None);
        // The command line's mandates only record payments that were made elsewhere.
        if !account.id.is_local() {
            self.payments.provide_call_wallet(&mut tx, account, &draft.policy).await?;
            if earlier.is_none() {
                agent_token = Some(mandate.issue_credential(&mut tx, FIRST_CREDENTIAL).await?);
            }
        }
        tx.commit().await?;
        Ok(Signed { mandate, agent_token })
    }
}
