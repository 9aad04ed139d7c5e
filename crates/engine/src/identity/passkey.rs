//! Passkeys. webauthn-rs registers them. It cannot take a caller's challenge, so `procura_proof`
//! verifies their assertions.

use jiff::{SignedDuration, Timestamp};
use procura_gate::KeyId;
use procura_proof::{
    Base64Url, Digest,
    passkey::{Assertion, Curve, PasskeyKey},
};
use serde::{Deserialize, Serialize};
use webauthn_rs::prelude::{
    self as webauthn, COSEKeyType, CreationChallengeResponse, Credential, ECDSACurve,
    RegisterPublicKeyCredential, Webauthn, WebauthnBuilder,
};

use super::{Account, Identity, IdentityRefusal, MemberStatus, OneTimeToken, account::suspended};
use crate::{
    Error, Result,
    db::{Conn, Json, Tx},
    id::AccountId,
    outbox::{Notice, Topic},
    token::new_token,
};

pub const CEREMONY_LIFE: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug)]
pub struct OwnPasskey {
    pub id: String,
    pub key_id: KeyId,
    pub created_at: Timestamp,
    /// It was restored from a backup, and is disabled until its owner confirms it.
    pub unconfirmed: bool,
}

/// For `navigator.credentials.create`.
#[derive(Serialize)]
pub struct PasskeyRegistration {
    pub ceremony: String,
    #[serde(flatten)]
    pub options: CreationChallengeResponse,
}

/// A challenge for a passkey, and the token that its answer must come back with.
#[derive(Clone, Debug, Serialize)]
pub struct SigningRequest {
    pub ceremony: String,
    #[serde(flatten)]
    pub passkey: PasskeyRequest,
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

impl OneTimeToken for Registering {
    const PURPOSE: &str = "passkey_registration";
    const LIFE: SignedDuration = CEREMONY_LIFE;
}

impl Identity {
    /// Oldest first.
    pub async fn passkeys(&self, account: &Account) -> Result<Vec<OwnPasskey>> {
        let rows = sql!(
            "SELECT credential_id, public_key, created_at, unconfirmed FROM passkeys WHERE account_id = $1 ORDER BY created_at, credential_id",
            account.id
        )
        .all(&mut *self.db.read().await?)
        .await?;
        let passkey = |(id, Json::<PasskeyKey>(key), created_at, unconfirmed)| OwnPasskey {
            id,
            key_id: key.id(),
            created_at,
            unconfirmed,
        };
        Ok(rows.into_iter().map(passkey).collect())
    }

    pub(crate) async fn start_registration(
        &self,
        account: &Account,
    ) -> Result<PasskeyRegistration> {
        let user = account.id.parse().map_err(Error::internal)?;
        let name = self.profile(account).await?.name;
        let name = name.unwrap_or_else(|| format!("Demo visitor {:.4}", account.id));
        // Exclude the existing passkeys: a device that holds one would overwrite it.
        let held = self.passkeys(account).await?;
        let held = held.iter().filter_map(|it| Some(it.id.parse::<Base64Url>().ok()?.0)).collect();
        let (mut options, state) = self
            .webauthn()?
            .start_passkey_registration(user, &name, &name, Some(held))
            .map_err(Error::internal)?;
        // Offer only ES256 and RS256, the two that `public_key` takes.
        options.public_key.pub_key_cred_params.retain(|it| matches!(it.alg, -7 | -257));
        let ceremony = new_token("");
        self.issue_one_time(&account.id, &ceremony, &Registering(state)).await?;
        Ok(PasskeyRegistration { ceremony, options })
    }

    /// Stores the new passkey. `credential` is the browser's response, as JSON.
    pub async fn finish_passkey_registration(
        &self,
        account: &Account,
        ceremony: &str,
        credential: &str,
    ) -> Result<()> {
        let (mut tx, _) = self.register_passkey(account, ceremony, credential).await?;
        // Cancel other pending registrations: one begun with only a session must not stay usable
        // once the account has a passkey.
        sql!(
            "DELETE FROM one_time_tokens WHERE account_id = $1 AND purpose = $2",
            account.id,
            Registering::PURPOSE
        )
        .run(tx.conn())
        .await?;
        tx.commit().await
    }

    /// Verifies and inserts the passkey. Returns the open transaction, for the caller to commit,
    /// and the passkey's id.
    pub(crate) async fn register_passkey(
        &self,
        account: &Account,
        ceremony: &str,
        credential: &str,
    ) -> Result<(Tx, String)> {
        let Registering(state) =
            self.redeem_one_time(Some(account), ceremony).await?.ok_or_else(ceremony_over)?;
        let answer: RegisterPublicKeyCredential = serde_json::from_str(credential)
            .map_err(|cause| Error::invalid("credential", format!("is not a passkey: {cause}")))?;
        let passkey =
            self.webauthn()?.finish_passkey_registration(&answer, &state).map_err(|cause| {
                IdentityRefusal::PasskeyRefused
                    .because(format!("The passkey was refused: {cause}."))
            })?;
        let stored = serde_json::to_string(&passkey)?;
        let credential = Credential::from(passkey);
        let id = Base64Url(credential.cred_id.to_vec()).to_string();
        let mut tx = self.db.begin().await?;
        let added = sql!(
            "INSERT INTO passkeys (credential_id, account_id, public_key, credential, counter, created_at)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            id,
            account.id,
            serde_json::to_string(&public_key(&credential.cred.key)?)?,
            stored,
            credential.counter,
            tx.now,
        )
        .run(tx.conn())
        .await?;
        if added == 0 {
            return Err(IdentityRefusal::PasskeyAlreadyRegistered
                .because("That passkey is already registered."));
        }
        tx.mark_changed(&account.id);
        let advice = "If that was not you, remove it now.";
        let notice = Notice::new(Topic::Account, "A passkey was added", advice, "/account");
        tx.notify(&account.id, &notice).await?;
        Ok((tx, id))
    }

    pub(crate) fn passkey_request(
        &self,
        challenge: Digest,
        credential_ids: Vec<String>,
    ) -> PasskeyRequest {
        PasskeyRequest {
            challenge: challenge.0.as_slice().into(),
            rp_id: self.site.relying_party().rp_id,
            credential_ids,
        }
    }

    /// Checks that one of the account's passkeys signed `challenge`, and returns its key.
    pub(crate) async fn check_assertion(
        &self,
        tx: &mut Tx,
        account: &Account,
        assertion: &Assertion,
        challenge: Digest,
    ) -> Result<PasskeyKey> {
        let credential_id = assertion.credential_id.to_string();
        let (Json(key), last_counter, unconfirmed, status): (Json<PasskeyKey>, u32, bool, MemberStatus) = sql!(
            "SELECT public_key, counter, unconfirmed, status FROM passkeys JOIN accounts a ON a.id = account_id
             WHERE credential_id = $1 AND account_id = $2",
            credential_id,
            account.id
        )
        .optional(tx.conn())
        .await?
        .ok_or_else(|| IdentityRefusal::WrongPasskey.because("That passkey is not one of yours."))?;
        let counter = assertion.verify(&key, challenge, &self.site.relying_party())?;
        if status != MemberStatus::Active {
            return Err(suspended());
        }
        if unconfirmed {
            return Err(IdentityRefusal::PasskeyUnconfirmed.because("This server was restored from a backup, so this passkey must be confirmed first. Ask the operator for your link."));
        }
        // Synced passkeys always report 0. Any other counter that does not rise suggests a clone.
        if counter <= last_counter && last_counter != 0 {
            return Err(IdentityRefusal::PasskeyCounterStale
                .because("The passkey's counter did not rise, so it may have been copied."));
        }
        sql!("UPDATE passkeys SET counter = $2 WHERE credential_id = $1", credential_id, counter)
            .run(tx.conn())
            .await?;
        Ok(key)
    }

    fn webauthn(&self) -> Result<Webauthn> {
        if !self.site.supports_passkeys() {
            return Err(IdentityRefusal::PasskeysUnsupported
                .because("Passkeys need an https origin with a host name, or localhost."));
        }
        let party = self.site.relying_party();
        let builder =
            WebauthnBuilder::new(&party.rp_id, &self.site.origin).map_err(Error::internal)?;
        builder.rp_name("Procura").build().map_err(Error::internal)
    }
}

/// A passkey that can confirm something now.
#[derive(Clone, Debug)]
pub struct UsablePasskey {
    pub credential_id: String,
    /// How a policy lists it.
    pub key_id: KeyId,
}

pub async fn usable_passkeys(
    conn: &mut Conn,
    account_id: &AccountId,
) -> Result<Vec<UsablePasskey>> {
    let rows = sql!(
        "SELECT credential_id, public_key FROM passkeys JOIN accounts a ON a.id = account_id
         WHERE account_id = $1 AND unconfirmed = 0 AND a.status = 'active' ORDER BY credential_id",
        account_id
    );
    let rows: Vec<(String, Json<PasskeyKey>)> = rows.all(conn).await?;
    Ok(rows
        .into_iter()
        .map(|(credential_id, Json(key))| UsablePasskey { credential_id, key_id: key.id() })
        .collect())
}

/// The same passkeys, as a policy lists them.
pub async fn usable_keys(conn: &mut Conn, account_id: &AccountId) -> Result<Vec<KeyId>> {
    Ok(usable_passkeys(conn, account_id).await?.into_iter().map(|it| it.key_id).collect())
}

pub fn ceremony_over() -> Error {
    IdentityRefusal::CeremonyOver
        .because("That passkey request was already answered, or has expired. Try again.")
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
