//! Compact JWS with EdDSA, and the key set that checks it.

use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{Base64Url, Digest};

/// The payload of a token whose signature holds.
pub struct Verified {
    pub typ: Option<String>,
    pub kid: String,
    pub payload: Vec<u8>,
}

/// `None` unless a key in `keys` signed exactly this token.
pub fn verify(token: &str, keys: &Jwks) -> Option<Verified> {
    let [header, payload, signature] = split(token)?;
    let header: Header = serde_json::from_slice(&decode(header)?).ok()?;
    if header.alg != "EdDSA" || header.crit.is_some() {
        return None;
    }
    let key = keys.keys.iter().find(|key| key.kid == header.kid)?.verifying_key()?;
    let signature = Signature::from_slice(&decode(signature)?).ok()?;
    let (signed, _) = token.rsplit_once('.')?;
    key.verify_strict(signed.as_bytes(), &signature).ok()?;
    Some(Verified { typ: header.typ, kid: header.kid, payload: decode(payload)? })
}

/// Header, payload and signature, still encoded.
pub fn split(token: &str) -> Option<[&str; 3]> {
    token.split('.').collect::<Vec<_>>().try_into().ok()
}

/// A token as it comes from a file or a paste, which may be wrapped over lines or quoted.
pub fn unwrap_pasted(text: &str) -> String {
    let token: String = text.chars().filter(|c| !c.is_whitespace() && *c != '\u{feff}').collect();
    token.trim_matches('"').to_owned()
}

fn decode(part: &str) -> Option<Vec<u8>> {
    Some(part.parse::<Base64Url>().ok()?.0)
}

#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: String,
    typ: Option<String>,
    crit: Option<IgnoredAny>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Jwks {
    pub keys: Vec<Jwk>,
}

impl Jwks {
    pub fn has_usable_key(&self) -> bool {
        self.keys.iter().any(|key| key.verifying_key().is_some())
    }
}

/// Fields default to empty, so a set may also hold keys of other kinds. Those verify nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Jwk {
    pub kty: String,
    pub crv: String,
    pub x: String,
    pub alg: String,
    #[serde(rename = "use")]
    pub usage: String,
    pub kid: String,
}

impl Jwk {
    pub fn verifying_key(&self) -> Option<VerifyingKey> {
        if self.kty != "OKP" || self.crv != "Ed25519" {
            return None;
        }
        VerifyingKey::try_from(decode(&self.x)?.as_slice()).ok()
    }
}

impl From<VerifyingKey> for Jwk {
    fn from(key: VerifyingKey) -> Self {
        Self {
            kty: "OKP".to_owned(),
            crv: "Ed25519".to_owned(),
            x: Base64Url(key.to_bytes().to_vec()).to_string(),
            alg: "EdDSA".to_owned(),
            usage: "sig".to_owned(),
            kid: Digest::of(key).to_string().chars().take(16).collect(),
        }
    }
}
