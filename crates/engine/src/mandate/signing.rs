//! Signing drafts, as new mandates or as new revisions.

use jiff::SignedDuration;
use procura_gate::Policy;
use procura_proof::{
    Base64Url, Digest,
    mandate::{PasskeyConsent, Terms, batch_challenge},
    passkey::Assertion,
};
use serde::{Deserialize, Serialize};

use super::{Agent, MandateDraft, MandateRefusal, Mandates, Signed, prepare::Prepared};
use crate::{
    Error, Result,
    db::Tx,
    identity::{
        Account, Action, CEREMONY_LIFE, Confirmed, OneTimeToken, Signers, SigningRequest,
        ceremony_over, require_guest,
    },
    token::{new_token, salt},
};

/// Each mandate's token lists the challenges of all that were signed with it.
pub const MAX_SIGNED_AT_ONCE: usize = 100;

#[derive(Serialize, Deserialize)]
struct Signing(Vec<Unsigned>);

#[derive(Serialize, Deserialize)]
struct Unsigned {
    draft: MandateDraft,
    terms: Terms,
    nonce: Base64Url,
}

impl OneTimeToken for Signing {
    const PURPOSE: &str = "mandates_signing";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Signing {
    /// What the passkey signs, and each mandate's own challenge if there are several.
    fn challenge(&self) -> Result<(Digest, Vec<Digest>)> {
        let each = self.0.iter().map(|it| it.terms.challenge(&it.nonce));
        let each: Vec<Digest> = each.collect::<Result<_, _>>()?;
        Ok(match each.as_slice() {
            [only] => (*only, Vec::new()),
            _ => (batch_challenge(&each)?, each),
        })
    }
}

impl Mandates {
    /// A dry run of signing: returns the error that signing would, and changes nothing.
    pub async fn check_draft(&self, account: Option<&Account>, draft: &MandateDraft) -> Result<()> {
        self.policy_to_sign(account, draft).await.map(drop)
    }

    /// The draft's policy, with all that the server fills in at signing.
    pub async fn policy_to_sign(
        &self,
        account: Option<&Account>,
        draft: &MandateDraft,
    ) -> Result<Policy> {
        match account {
            Some(account) => Ok(draft
                .prepare(&mut *self.db.read().await?, account, self.db.now())
                .await?
                .terms
                .policy),
            None => draft.validate(self.db.now()).map(|()| draft.policy.clone()),
        }
    }

    /// Issues a mandate confirmed by the session alone, and records that in it. Only a guest who
    /// has no passkey can.
    pub async fn confirm_mandate(&self, account: &Account, draft: MandateDraft) -> Result<Signed> {
        self.confirm_for(account, &account.id, draft).await
    }

    /// The same, under the mandate of another guest's agent, whose token stands for their consent.
    pub async fn confirm_under(
        &self,
        account: &Account,
        parent: &Agent,
        mut draft: MandateDraft,
    ) -> Result<Signed> {
        let parent = parent.mandate();
        require_guest(&mut *self.db.read().await?, &parent.account_id).await?;
        draft.policy.parent = Some(parent.id.to_string());
        draft.policy.fit_version();
        self.confirm_for(account, parent.holder_or_signer(), draft).await
    }

    async fn confirm_for(
        &self,
        account: &Account,
        sponsor_id: &crate::id::AccountId,
        draft: MandateDraft,
    ) -> Result<Signed> {
        let mut tx = self.db.begin().await?;
        if !account.profile(tx.conn()).await?.confirms_by_session() {
            return Err(MandateRefusal::SigningNeedsPasskey
                .because("This account can sign or change a mandate only with a passkey."));
        }
        let now = tx.now;
        let prepared = draft.prepare_for(tx.conn(), account, sponsor_id, now).await?;
        self.issue_unsigned(tx, account, draft, prepared).await
    }

    /// Issues a guest's draft with no signature of its own, as part of another action that they confirmed.
    pub async fn issue_for_guest(
        &self,
        confirmed: &Confirmed<impl Action>,
        draft: MandateDraft,
    ) -> Result<Signed> {
        let (mut tx, account) =
            (self.identity.begin_confirmed(confirmed).await?, confirmed.account());
        require_guest(tx.conn(), &account.id).await?;
        let now = tx.now;
        let prepared = draft.prepare(tx.conn(), account, now).await?;
        self.issue_unsigned(tx, account, draft, prepared).await
    }

    pub(super) async fn issue_unsigned(
        &self,
        mut tx: Tx,
        account: &Account,
        draft: MandateDraft,
        prepared: Prepared,
    ) -> Result<Signed> {
        let signed = self.issue(&mut tx, account, draft, prepared, None).await?;
        tx.commit().await?;
        Ok(signed)
    }

    /// Starts the passkey ceremony for a draft. The request lists no passkey if the account has yet
    /// to make one.
    pub async fn begin_signing(
        &self,
        account: &Account,
        draft: MandateDraft,
    ) -> Result<SigningRequest> {
        self.begin_signing_all(account, vec![draft]).await
    }

    /// The same for several drafts, which one touch signs.
    pub async fn begin_signing_all(
        &self,
        account: &Account,
        drafts: Vec<MandateDraft>,
    ) -> Result<SigningRequest> {
        if !(1..=MAX_SIGNED_AT_ONCE).contains(&drafts.len()) {
            return Err(Error::invalid(
                "The mandates",
                format!("must be 1 to {MAX_SIGNED_AT_ONCE} at a time"),
            ));
        }
        let (mut conn, mut signing, mut ids) =
            (self.db.read().await?, Signing(Vec::new()), None::<Vec<String>>);
        for draft in drafts {
            let Prepared { terms, signing_keys, .. } =
                draft.prepare(&mut conn, account, self.db.now()).await?;
            if let Signers::Passkeys(able) =
                Signers::of(&mut conn, &account.id, &signing_keys).await?
            {
                ids.get_or_insert_with(|| able.clone()).retain(|id| able.contains(id));
            }
            signing.0.push(Unsigned { draft, terms, nonce: salt() });
        }
        drop(conn);
        if ids.as_ref().is_some_and(Vec::is_empty) {
            return Err(MandateRefusal::ChangeNeedsOwnPasskey
                .because("No one passkey can sign all of these. Sign them one at a time."));
        }
        let passkey =
            self.identity.passkey_request(signing.challenge()?.0, ids.unwrap_or_default());
        let ceremony = new_token("");
        self.identity.issue_one_time(&account.id, &ceremony, &signing).await?;
        Ok(SigningRequest { ceremony, passkey })
    }

    /// Finishes a ceremony, and returns its first mandate.
    pub async fn finish_signing(
        &self,
        account: &Account,
        ceremony: &str,
        assertion: Assertion,
    ) -> Result<Signed> {
        self.finish_signing_all(account, ceremony, assertion)
            .await?
            .into_iter()
            .next()
            .ok_or_else(ceremony_over)
    }

    /// Issues all of a ceremony's mandates, or none.
    pub async fn finish_signing_all(
        &self,
        account: &Account,
        ceremony: &str,
        assertion: Assertion,
    ) -> Result<Vec<Signed>> {
        let signing: Signing = self
            .identity
            .redeem_one_time(Some(account), ceremony)
            .await?
            .ok_or_else(ceremony_over)?;
        let (challenge, batch) = signing.challenge()?;
        let mut tx = self.db.begin().await?;
        let public_key =
            self.identity.check_assertion(&mut tx, account, &assertion, challenge).await?;
        let (now, mut all) = (tx.now, Vec::new());
        for Unsigned { draft, terms, nonce } in signing.0 {
            // Check again: the mandate or its parent may have been changed or revoked during the ceremony.
            let prepared = Prepared { terms, ..draft.prepare(tx.conn(), account, now).await? };
            let (public_key, assertion, batch) =
                (public_key.clone(), assertion.clone(), batch.clone());
            let consent = PasskeyConsent { nonce, public_key, assertion, batch };
            all.push(self.issue(&mut tx, account, draft, prepared, Some(consent)).await?);
        }
        tx.commit().await?;
        Ok(all)
    }
}
