//! Passkeys. webauthn-rs registers them; it cannot take a chosen challenge, so `procura_proof`
//! checks what they sign.

use jiff::{SignedDuration, Timestamp};
use procura_proof::{
    Base64Url, Digest,
    passkey::{Assertion, Curve, PasskeyKey},
};
use serde::{Deserialize, Serialize};
use webauthn_rs::prelude::{
    self as webauthn, COSEKeyType, CreationChallengeResponse, Credential, ECDSACurve,
    RegisterPublicKeyCredential, Webauthn, WebauthnBuilder,
};

use crate::{
    Account, Engine, Error, Result,
    account::LOCAL_ACCOUNT,
    random::new_token,
    store::{Json, Write},
    ticket::Ticket,
};

pub const CEREMONY_LIFE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug)]
pub struct OwnPasskey {
    pub id: String,
    pub created_at: Timestamp,
}

/// For `navigator.credentials.create`.
#[derive(Serialize)]
pub struct PasskeyRegistration {
    pub ceremony: String,
    #[serde(flatten)]
    pub options: CreationChallengeResponse,
}

/// For `navigator.credentials.get`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PasskeyRequest {
    pub challenge: Base64Url,
    pub rp_id: String,
    pub credential_ids: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Registering(webauthn::PasskeyRegistration);

impl Ticket for Registering {
    const PURPOSE: &str = "passkey_registration";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Engine {
    /// Browsers offer passkeys only on a named host, over https or on this machine.
    pub fn supports_passkeys(&self) -> bool {
        let origin = &self.config.origin;
        origin.domain().is_some() && (origin.scheme() == "https" || self.origin_is_loopback())
    }

    /// Oldest first.
    pub async fn passkeys(&self, account: &Account) -> Result<Vec<OwnPasskey>> {
        let rows = sql!(
            "SELECT credential_id, created_at FROM passkeys WHERE account_id = $1 ORDER BY created_at",
            account.id
        )
        .all(&mut *self.store.read().await?)
        .await?;
        Ok(rows.into_iter().map(|(id, created_at)| OwnPasskey { id, created_at }).collect())
    }

    pub async fn passkey_ids(&self, account: &Account) -> Result<Vec<String>> {
        Ok(self.passkeys(account).await?.into_iter().map(|passkey| passkey.id).collect())
    }

    /// A mandate that it signed can then be paused or revoked, but not changed or approved under.
    pub async fn remove_passkey(&self, account: &Account, id: &str) -> Result<()> {
        let mut write = self.store.write().await?;
        let remove = sql!(
            "DELETE FROM passkeys WHERE credential_id = $1 AND account_id = $2",
            id,
            account.id
        );
        if remove.run(write.db()).await? == 0 {
            return Err(Error::NotFound("passkey"));
        }
        if account.profile(write.db()).await?.passkeys == 0 {
            return Err(Error::conflict("This is your only passkey. Add another first."));
        }
        write.commit().await
    }

    /// For a demo visitor. A member needs an invitation, or a passkey that they have already.
    pub async fn begin_passkey_registration(
        &self,
        account: &Account,
    ) -> Result<PasskeyRegistration> {
        self.require_demo()?;
        self.start_registration(account).await
    }

    pub(crate) async fn start_registration(
        &self,
        account: &Account,
    ) -> Result<PasskeyRegistration> {
        if account.id == LOCAL_ACCOUNT {
            return Err(Error::Forbidden(
                "The command line's own account has no passkeys.".to_owned(),
            ));
        }
        let user = account.id.parse().map_err(Error::internal)?;
        let name = self.profile(account).await?.name;
        let name = name.unwrap_or_else(|| format!("Demo visitor {:.4}", account.id));
        // A device that has one already would overwrite it.
        let ids = self.passkey_ids(account).await?;
        let held = ids.iter().filter_map(|id| Some(id.parse::<Base64Url>().ok()?.0)).collect();
        let (options, state) = self
            .webauthn()?
            .start_passkey_registration(user, &name, &name, Some(held))
            .map_err(Error::internal)?;
        let ceremony = new_token("");
        self.issue_ticket(account, &ceremony, &Registering(state)).await?;
        Ok(PasskeyRegistration { ceremony, options })
    }

    /// `credential` is the browser's answer, as JSON.
    pub async fn finish_passkey_registration(
        &self,
        account: &Account,
        ceremony: &str,
        credential: &str,
    ) -> Result<()> {
        self.register_passkey(account, ceremony, credential).await?.commit().await
    }

    /// The caller commits.
    pub(crate) async fn register_passkey(
        &self,
        account: &Account,
        ceremony: &str,
        credential: &str,
    ) -> Result<Write> {
        let Registering(state) =
            self.redeem_ticket(Some(account), ceremony).await?.ok_or_else(ceremony_over)?;
        let answer: RegisterPublicKeyCredential = serde_json::from_str(credential)
            .map_err(|cause| Error::invalid("credential", format!("is not a passkey: {cause}")))?;
        let passkey = self
            .webauthn()?
            .finish_passkey_registration(&answer, &state)
            .map_err(|cause| Error::Forbidden(format!("The passkey was refused: {cause}.")))?;
        let stored = serde_json::to_string(&passkey)?;
        let credential = Credential::from(passkey);
        let mut write = self.store.write().await?;
        let added = sql!(
            "INSERT INTO passkeys (credential_id, account_id, public_key, credential, counter, created_at)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            Base64Url(credential.cred_id.to_vec()).to_string(),
            account.id,
            serde_json::to_string(&public_key(&credential.cred.key)?)?,
            stored,
            credential.counter,
            write.now,
        )
        .run(write.db())
        .await?;
        if added == 0 {
            return Err(Error::conflict("That passkey is already registered."));
        }
        write.touch(&account.id);
        Ok(write)
    }

    pub(crate) fn passkey_request(
        &self,
        challenge: Digest,
        credential_ids: Vec<String>,
    ) -> PasskeyRequest {
        PasskeyRequest {
            challenge: challenge.0.as_slice().into(),
            rp_id: self.relying_party().rp_id,
            credential_ids,
        }
    }

    /// Checks that one of the account's passkeys signed `challenge`, and returns its key.
    pub(crate) async fn check_assertion(
        &self,
        write: &mut Write,
        account: &Account,
        assertion: &Assertion,
        challenge: Digest,
    ) -> Result<PasskeyKey> {
        let credential_id = assertion.credential_id.to_string();
        let (Json(key), last_counter): (Json<PasskeyKey>, u32) = sql!(
            "SELECT public_key, counter FROM passkeys WHERE credential_id = $1 AND account_id = $2",
            credential_id,
            account.id
        )
        .optional(write.db())
        .await?
        .ok_or_else(|| Error::Forbidden("That passkey is not one of yours.".to_owned()))?;
        let counter = assertion.verify(&key, challenge, &self.relying_party())?;
        // Synced passkeys never count. One that does and goes backwards has been copied.
        if counter <= last_counter && last_counter != 0 {
            return Err(Error::Forbidden(
                "The passkey's counter did not rise, so it may have been copied.".to_owned(),
            ));
        }
        sql!("UPDATE passkeys SET counter = $2 WHERE credential_id = $1", credential_id, counter)
            .run(write.db())
            .await?;
        Ok(key)
    }

    fn webauthn(&self) -> Result<Webauthn> {
        if !self.supports_passkeys() {
            return Err(Error::conflict(
                "Passkeys need an https origin with a host name, or localhost.",
            ));
        }
        let party = self.relying_party();
        let builder =
            WebauthnBuilder::new(&party.rp_id, &self.config.origin).map_err(Error::internal)?;
        builder.rp_name("Procura").build().map_err(Error::internal)
    }
}

pub fn ceremony_over() -> Error {
    Error::conflict("That passkey request was already answered, or has expired. Try again.")
}

fn public_key(key: &COSEKeyType) -> Result<PasskeyKey> {
    match key {
        COSEKeyType::EC_EC2(key) if key.curve == ECDSACurve::SECP256R1 => Ok(PasskeyKey::Es256 {
            crv: Curve::P256,
            x: key.x.as_slice().into(),
            y: key.y.as_slice().into(),
        }),
        COSEKeyType::RSA(key) => {
            Ok(PasskeyKey::Rs256 { n: key.n.as_slice().into(), e: key.e.as_slice().into() })
        }
        _ => Err(Error::invalid("credential", "must be an ES256 or RS256 passkey")),
    }
}
