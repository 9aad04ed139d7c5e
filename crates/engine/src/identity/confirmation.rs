//! Step-up confirmation of actions that widen authority. Such a use case takes a [`Confirmed`]
//! action, which comes only from a verified passkey assertion, or from the session of a guest who
//! has no passkey.

use async_trait::async_trait;
use jiff::SignedDuration;
use procura_gate::KeyId;
use procura_proof::{
    Digest, canonical_json,
    confirmation::{Confirmer, confirmation_challenge},
    passkey::Assertion,
    record::salted_hash,
};
use serde::{Deserialize, Serialize};

use super::{
    Account, CEREMONY_LIFE, Identity, IdentityRefusal, OneTimeToken, Signers, SigningRequest,
    ceremony_over,
};
use crate::{Result, db::Conn, id::MandateId, token::new_token};

/// Something that lets more be spent, or sends goods or money somewhere new. The passkey signs
/// its name and all of its fields.
pub trait Action: Serialize + Send + Sync + 'static {
    /// The action's name in the log.
    const NAME: &str;

    /// The mandate that it concerns. Only that mandate's own passkeys can then confirm it.
    fn mandate(&self) -> Option<&dyn SignedMandate> {
        None
    }

    /// A passkey that cannot confirm it.
    fn excluded_passkey(&self) -> Option<&str> {
        None
    }
}

/// Lets this module find a mandate's passkey without importing the mandate module, which implements
/// it for `MandateId`.
#[async_trait]
pub trait SignedMandate: Sync {
    fn id(&self) -> &MandateId;

    /// The passkeys of the mandate's signer that it lists. Fails if another account signed it.
    async fn signer_keys(&self, conn: &mut Conn, account: &Account) -> Result<Vec<KeyId>>;
}

/// A browser's answer to a [`SigningRequest`].
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PasskeyAnswer {
    pub ceremony: String,
    pub assertion: Assertion,
}

/// Proof that the account has just confirmed an action. It is used once.
pub struct Confirmed<A> {
    pub(super) account: Account,
    pub(super) action: A,
    pub(super) salt: String,
    pub(super) by: Confirmer,
}

/// A pending confirmation. Its token also salts the action's hash, so each challenge is unique and
/// can be answered once.
#[derive(Serialize, Deserialize)]
struct Confirming;

impl OneTimeToken for Confirming {
    const PURPOSE: &str = "confirmation";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Identity {
    /// What a passkey must sign to confirm `action`, or `None` if the session is enough.
    pub async fn begin_confirming(
        &self,
        account: &Account,
        action: &impl Action,
    ) -> Result<Option<SigningRequest>> {
        let signers = signers_of(&mut *self.db.read().await?, account, action).await?;
        let Signers::Passkeys(ids) = signers else { return Ok(None) };
        let ceremony = new_token("");
        self.issue_one_time(&account.id, &ceremony, &Confirming).await?;
        let passkey = self.passkey_request(challenge(action, &ceremony)?, ids);
        Ok(Some(SigningRequest { ceremony, passkey }))
    }

    pub async fn confirm<A: Action>(
        &self,
        account: &Account,
        action: A,
        answer: Option<PasskeyAnswer>,
    ) -> Result<Confirmed<A>> {
        let signers = signers_of(&mut *self.db.read().await?, account, &action).await?;
        let account = account.clone();
        let (salt, assertion) = match (&signers, answer) {
            (Signers::Session, _) => {
                return Ok(Confirmed {
                    account,
                    action,
                    salt: new_token(""),
                    by: Confirmer::Session,
                });
            }
            (_, Some(PasskeyAnswer { ceremony, assertion })) => (ceremony, assertion),
            (_, None) => {
                return Err(IdentityRefusal::PasskeyNeeded.because("That needs your passkey."));
            }
        };
        let Confirming =
            self.redeem_one_time(Some(&account), &salt).await?.ok_or_else(ceremony_over)?;
        if !signers.admit(Some(&assertion)) {
            return Err(IdentityRefusal::WrongPasskey.because("That passkey cannot confirm this."));
        }
        let (mut tx, challenge) = (self.db.begin().await?, challenge(&action, &salt)?);
        let public_key = self.check_assertion(&mut tx, &account, &assertion, challenge).await?;
        tx.commit().await?;
        Ok(Confirmed { account, action, salt, by: Confirmer::Passkey { public_key, assertion } })
    }
}

impl<A> Confirmed<A> {
    pub fn account(&self) -> &Account {
        &self.account
    }

    pub fn action(&self) -> &A {
        &self.action
    }

    /// The passkey that confirmed it.
    pub(crate) fn passkey_id(&self) -> Option<String> {
        Some(self.assertion()?.credential_id.to_string())
    }

    pub(super) fn assertion(&self) -> Option<&Assertion> {
        match &self.by {
            Confirmer::Passkey { assertion, .. } => Some(assertion),
            Confirmer::Session | Confirmer::CommandLine => None,
        }
    }
}

pub(super) async fn signers_of(
    conn: &mut Conn,
    account: &Account,
    action: &impl Action,
) -> Result<Signers> {
    let listed = match action.mandate() {
        Some(mandate) => mandate.signer_keys(conn, account).await?,
        None => Vec::new(),
    };
    Signers::of(conn, &account.id, &listed).await?.without(action.excluded_passkey())
}

pub(super) fn values_hash(action: &impl Action, salt: &str) -> Result<Digest> {
    Ok(salted_hash(salt, &canonical_json(action)?))
}

fn challenge<A: Action>(action: &A, salt: &str) -> Result<Digest> {
    Ok(confirmation_challenge(
        A::NAME,
        action.mandate().map(|it| &**it.id()),
        values_hash(action, salt)?,
    )?)
}
