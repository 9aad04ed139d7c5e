//! Showing that a passkey is at hand: to sign in, or to add another.

use jiff::SignedDuration;
use procura_proof::{Digest, passkey::Assertion};
use serde::{Deserialize, Serialize};

use super::visitor::NOBODY;
use crate::{
    Account, Engine, Error, PasskeyRegistration, Result, SigningRequest,
    passkey::{CEREMONY_LIFE, ceremony_over},
    random::new_token,
    ticket::Ticket,
};

#[derive(Serialize, Deserialize)]
struct SigningIn;

impl Ticket for SigningIn {
    const PURPOSE: &str = "passkey_sign_in";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Engine {
    /// Names no credential, so it tells a stranger nothing of who has an account.
    pub async fn begin_sign_in(&self) -> Result<SigningRequest> {
        let ceremony = new_token("");
        self.issue_ticket(&Account { id: NOBODY.to_owned() }, &ceremony, &SigningIn).await?;
        Ok(SigningRequest {
            passkey: self.passkey_request(challenge(&ceremony)?, Vec::new()),
            ceremony,
        })
    }

    pub async fn finish_sign_in(&self, ceremony: &str, assertion: &Assertion) -> Result<Account> {
        let SigningIn = self.redeem_ticket(None, ceremony).await?.ok_or_else(ceremony_over)?;
        let mut write = self.store.write().await?;
        let (id,) = sql!(
            "SELECT account_id FROM passkeys WHERE credential_id = $1",
            assertion.credential_id.to_string()
        )
        .optional(write.db())
        .await?
        .ok_or_else(|| Error::Forbidden("That passkey belongs to no account here.".to_owned()))?;
        let account = Account { id };
        self.check_assertion(&mut write, &account, assertion, challenge(ceremony)?).await?;
        write.commit().await?;
        Ok(account)
    }

    /// Needs a passkey that the member has already, or a stolen session could make itself one.
    pub async fn begin_adding_passkey(
        &self,
        account: &Account,
        ceremony: &str,
        assertion: &Assertion,
    ) -> Result<PasskeyRegistration> {
        if self.finish_sign_in(ceremony, assertion).await? != *account {
            return Err(Error::Forbidden("That passkey is not one of yours.".to_owned()));
        }
        self.start_registration(account).await
    }
}

/// Tagged, so that it can never pass for consent to a mandate or a purchase.
fn challenge(ceremony: &str) -> Result<Digest> {
    Ok(Digest::tagged("procura-sign-in-v1", &serde_json::json!({ "ceremony": ceremony }))?)
}
