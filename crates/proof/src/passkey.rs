//! Checks a WebAuthn assertion over a challenge of our choosing, from the evidence alone.

use p256::ecdsa::signature::Verifier;
use procura_gate::KeyId;
use serde::{Deserialize, Serialize};

use crate::{Base64Url, Digest};

const USER_PRESENT: u8 = 0x01;
const USER_VERIFIED: u8 = 0x04;
const MIN_RSA_BYTES: usize = 256;

/// What an authenticator returns from `navigator.credentials.get`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Assertion {
    pub credential_id: Base64Url,
    pub authenticator_data: Base64Url,
    #[serde(rename = "clientDataJSON")]
    pub client_data_json: Base64Url,
    pub signature: Base64Url,
}

/// A passkey's public key, as a JWK.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kty", deny_unknown_fields)]
pub enum PasskeyKey {
    #[serde(rename = "EC")]
    Es256 { crv: Curve, x: Base64Url, y: Base64Url },
    /// Older Windows Hello makes only these.
    #[serde(rename = "RSA")]
    Rs256 { n: Base64Url, e: Base64Url },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Curve {
    #[serde(rename = "P-256")]
    P256,
}

/// The site that a passkey belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RelyingParty {
    /// With its port, such as `http://localhost:3000`.
    pub origin: String,
    /// The bare host.
    pub rp_id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AssertionError {
    #[error("the passkey's answer is malformed")]
    Malformed,
    #[error("the passkey's answer is not a signing ceremony")]
    WrongType,
    #[error("the passkey signed something else")]
    WrongChallenge,
    #[error("the passkey was used on another site")]
    WrongOrigin,
    #[error("the passkey belongs to another site")]
    WrongRelyingParty,
    #[error("nobody touched the passkey")]
    UserAbsent,
    #[error("the passkey did not verify its owner")]
    UserUnverified,
    #[error("the passkey's signature is not valid")]
    BadSignature,
}

/// The fields of `clientDataJSON` that are checked. Others are ignored, since browsers may add
/// their own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientData {
    r#type: String,
    challenge: Base64Url,
    origin: String,
    #[serde(default)]
    cross_origin: bool,
}

impl Assertion {
    /// The origin in the client data, not yet verified.
    pub(crate) fn claimed_origin(&self) -> Option<String> {
        Some(serde_json::from_slice::<ClientData>(&self.client_data_json.0).ok()?.origin)
    }

    /// Checks the assertion, and returns the authenticator's signature counter.
    pub fn verify(
        &self,
        key: &PasskeyKey,
        challenge: Digest,
        party: &RelyingParty,
    ) -> Result<u32, AssertionError> {
        use AssertionError::*;
        let client: ClientData =
            serde_json::from_slice(&self.client_data_json.0).map_err(|_| Malformed)?;
        let (rp_id_hash, rest) =
            self.authenticator_data.0.split_first_chunk::<32>().ok_or(Malformed)?;
        let [flags, counter @ ..] = *rest.first_chunk::<5>().ok_or(Malformed)?;
        let signed =
            [self.authenticator_data.0.as_slice(), &Digest::of(&self.client_data_json.0).0]
                .concat();
        let checks = [
            (client.r#type == "webauthn.get", WrongType),
            (client.challenge.0 == challenge.0, WrongChallenge),
            (client.origin == party.origin && !client.cross_origin, WrongOrigin),
            (*rp_id_hash == Digest::of(&party.rp_id).0, WrongRelyingParty),
            (flags & USER_PRESENT != 0, UserAbsent),
            (flags & USER_VERIFIED != 0, UserUnverified),
            (key.verify(&signed, &self.signature.0).is_some(), BadSignature),
        ];
        match checks.into_iter().find(|(holds, _)| !holds) {
            Some((_, error)) => Err(error),
            None => Ok(u32::from_be_bytes(counter)),
        }
    }
}

impl PasskeyKey {
    /// How a policy lists this key: its RFC 7638 thumbprint, in hex.
    pub fn id(&self) -> KeyId {
        Digest::of_json(self).map(|hash| hash.to_string()).unwrap_or_default()
    }

    fn verify(&self, message: &[u8], signature: &[u8]) -> Option<()> {
        match self {
            Self::Es256 { x, y, .. } => {
                let key = crate::agent_key::p256_key(x, y)?;
                key.verify(message, &p256::ecdsa::Signature::from_der(signature).ok()?).ok()
            }
            Self::Rs256 { n, .. } if n.0.len() < MIN_RSA_BYTES => None,
            Self::Rs256 { n, e } => {
                let number = |bytes: &Base64Url| rsa::BoxedUint::from_be_slice_vartime(&bytes.0);
                let key = rsa::RsaPublicKey::new(number(n), number(e)).ok()?;
                let scheme = rsa::Pkcs1v15Sign::new::<sha2::Sha256>();
                key.verify(scheme, &Digest::of(message).0, signature).ok()
            }
        }
    }
}
