//! The mandate: a policy and its readback, consented to by a person and signed by the issuer.

use procura_gate::{KeyId, Policy, READBACK_VERSION, readback};
use procura_v1 as v1;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{AsRefStr, EnumString};

use crate::{
    Base64Url, Digest,
    agent_key::AgentKey,
    jws::{self, Jwks},
    passkey::{Assertion, AssertionError, PasskeyKey, RelyingParty},
    record::PayWith,
};

pub const MANDATE_TYP: &str = "procura-mandate+jws";

/// The payload of a mandate token. It holds no name or address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MandateClaims {
    pub v: u32,
    pub iss: String,
    pub iat: i64,
    #[serde(flatten)]
    pub terms: Terms,
    pub confirmation: Confirmation,
    /// Present exactly when `confirmation` is `passkey`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passkey: Option<PasskeyConsent>,
}

/// What the person consents to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub id: String,
    /// From 1.
    pub revision: u32,
    pub policy: Policy,
    pub policy_hash: Digest,
    pub readback: String,
    pub readback_version: u32,
    /// The hash of the readback's UTF-8 bytes.
    pub readback_hash: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cnf: Option<AgentBinding>,
}

/// The agent's own public key (RFC 7800).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentBinding {
    pub jwk: AgentKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Confirmation {
    Passkey,
    /// A click in a signed-in browser. Nothing proves it but the operator's own signature.
    Session,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PasskeyConsent {
    pub nonce: Base64Url,
    pub public_key: PasskeyKey,
    pub assertion: Assertion,
    /// Set when one touch signed several mandates: the challenge of each, this one's among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub batch: Vec<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MandateError {
    #[error("the issuer's signature is not valid")]
    BadSignature,
    #[error("it is not a mandate of a known version")]
    Malformed,
    #[error("the policy does not match its hash")]
    PolicyHash,
    #[error("the readback does not match its hash")]
    ReadbackHash,
    #[error("the readback is not the one that the policy renders to")]
    ReadbackText,
    #[error(transparent)]
    Passkey(#[from] AssertionError),
}

impl MandateClaims {
    /// The passkeys that may revise it, confirm for it and approve as its signer. There are none if
    /// no passkey signed it.
    pub fn signer_keys(&self) -> Vec<KeyId> {
        match (&self.passkey, self.terms.policy.signers.as_slice()) {
            (None, _) => Vec::new(),
            (Some(consent), []) => vec![consent.public_key.id()],
            (Some(_), listed) => listed.to_vec(),
        }
    }

    /// The passkeys that may sign a mandate under it: its holder's, or else its signer's.
    pub fn holder_keys(&self) -> Vec<KeyId> {
        self.terms.policy.holder.clone().unwrap_or_else(|| self.signer_keys())
    }
}

/// What a passkey signs to consent to several mandates at once, from the challenge of each.
pub fn batch_challenge(challenges: &[Digest]) -> serde_json::Result<Digest> {
    Digest::tagged("procura-mandates-v1", &challenges)
}

impl Terms {
    pub fn new(id: String, revision: u32, policy: Policy) -> serde_json::Result<Self> {
        let readback = readback(&policy);
        Ok(Self {
            id,
            revision,
            policy_hash: Digest::of_json(&policy)?,
            policy,
            readback_hash: Digest::of(&readback),
            readback,
            readback_version: READBACK_VERSION,
            cnf: None,
        })
    }

    /// What a passkey signs to consent to these terms.
    pub fn challenge(&self, nonce: &Base64Url) -> serde_json::Result<Digest> {
        let bound = json!({
            "id": self.id,
            "revision": self.revision,
            "policyHash": self.policy_hash,
            "readbackHash": self.readback_hash,
            "agentKey": self.cnf.as_ref().map(|binding| &binding.jwk),
            "nonce": nonce,
        });
        Digest::tagged("procura-mandate-v1", &bound)
    }
}

/// What a passkey signs to approve one held purchase. A purchase is approved once, so the
/// challenge needs no nonce. `pay_with` is `None` only for a version 1 record.
pub fn approval_challenge(
    purchase_id: &str,
    cart_hash: Digest,
    pay_with: Option<PayWith>,
) -> serde_json::Result<Digest> {
    match pay_with {
        Some(pay_with) => Digest::tagged(
            "procura-approval-v2",
            &json!({ "purchaseId": purchase_id, "cartHash": cart_hash, "payWith": pay_with }),
        ),
        None => Digest::tagged(
            "procura-approval-v1",
            &json!({ "purchaseId": purchase_id, "cartHash": cart_hash }),
        ),
    }
}

/// Checks the issuer's signature, both hashes, the readback's wording and any passkey assertion.
pub fn verify_mandate(
    token: &str,
    keys: &Jwks,
    party: &RelyingParty,
) -> Result<MandateClaims, MandateError> {
    use MandateError::*;
    let verified = jws::verify(token, keys).ok_or(BadSignature)?;
    if verified.typ.as_deref() != Some(MANDATE_TYP) {
        return Err(Malformed);
    }
    let claims = check_terms(&verified.payload)?;
    let terms = &claims.terms;
    match (claims.confirmation, &claims.passkey) {
        (Confirmation::Session, None) => {}
        (Confirmation::Passkey, Some(consent)) => {
            let mut challenge = terms.challenge(&consent.nonce).map_err(|_| Malformed)?;
            if consent.batch.contains(&challenge) {
                challenge = batch_challenge(&consent.batch).map_err(|_| Malformed)?;
            }
            consent.assertion.verify(&consent.public_key, challenge, party)?;
        }
        _ => return Err(Malformed),
    }
    Ok(claims)
}

/// Reads a payload, and checks its hashes, and its readback in the wording that it names.
fn check_terms(payload: &[u8]) -> Result<MandateClaims, MandateError> {
    use MandateError::*;
    #[derive(Deserialize)]
    struct Received {
        policy: Value,
    }
    let claims: MandateClaims = serde_json::from_slice(payload).map_err(|_| Malformed)?;
    let received: Received = serde_json::from_slice(payload).map_err(|_| Malformed)?;
    let terms = &claims.terms;
    let rendered = match (claims.v, terms.readback_version) {
        (1, v1::READBACK_VERSION) => {
            v1::readback(&v1::Policy::deserialize(&received.policy).map_err(|_| Malformed)?)
        }
        (1, READBACK_VERSION) => readback(&terms.policy),
        _ => return Err(Malformed),
    };
    // A signed policy leaves nothing to a default, so that every verifier reads the same limits.
    let spelt_out = serde_json::to_value(&terms.policy).is_ok_and(|it| it == received.policy);
    if !spelt_out || Digest::of_json(&received.policy).ok() != Some(terms.policy_hash) {
        return Err(PolicyHash);
    }
    if Digest::of(&terms.readback) != terms.readback_hash {
        return Err(ReadbackHash);
    }
    if rendered != terms.readback {
        return Err(ReadbackText);
    }
    Ok(claims)
}

/// A token's claims, with no check of its signature or its hashes.
pub fn read_unverified(token: &str) -> Option<MandateClaims> {
    let [_, payload, _] = jws::split(token)?;
    serde_json::from_slice(&payload.parse::<Base64Url>().ok()?.0).ok()
}
