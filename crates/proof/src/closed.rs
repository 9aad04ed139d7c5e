//! The closed mandate: an agent's signature on one purchase, under a mandate that names its key.

use jiff::Timestamp;
use procura_gate::Policy;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Base64Url, Digest, agent_key::AgentKey, jws};

pub const CLOSED_TYP: &str = "procura-closed-mandate+jws";
const MAX_LIFE_SECS: i64 = 120;
/// How far ahead of ours the agent's clock may run.
const MAX_AHEAD_SECS: i64 = 30;
const MAX_KID_CHARS: usize = 64;

/// The person's mandate, as the agent must have signed for it.
#[derive(Clone, Copy)]
pub struct Open<'a> {
    pub key: &'a AgentKey,
    pub jws_hash: Digest,
    pub policy: &'a Policy,
}

/// What a valid closed mandate says. The caller checks the request and uses the nonce up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closed {
    pub request_hash: Digest,
    pub nonce: String,
    /// The one that decides this purchase: as restated, with `maxTotalCents` as its upper limit.
    pub policy: Policy,
}

/// Each message follows the words "The closed mandate".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClosedError {
    #[error("is not a compact JWS that the agent's key signed")]
    Signature,
    #[error("cannot be read: {0}")]
    Malformed(String),
    #[error("is bound to another mandate, or to an earlier revision")]
    OtherMandate,
    #[error("must expire within {MAX_LIFE_SECS} seconds of its iat")]
    TooLong,
    #[error("has expired, or its iat is in the future")]
    NotNow,
    #[error("leaves out the policy's {0}")]
    Omits(String),
    #[error("loosens the policy's {0}")]
    Loosens(&'static str),
    #[error("has a maxTotalCents below the smallest purchase")]
    TooSmall,
}

pub fn verify_closed(token: &str, open: Open<'_>, now: Timestamp) -> Result<Closed, ClosedError> {
    let payload = signed_payload(token, open.key)?;
    let claims: Claims = serde_json::from_slice(&payload).map_err(malformed)?;
    if claims.mandate_hash != open.jws_hash {
        return Err(ClosedError::OtherMandate);
    }
    if claims.exp.saturating_sub(claims.iat) > MAX_LIFE_SECS {
        return Err(ClosedError::TooLong);
    }
    if !(claims.iat.saturating_sub(MAX_AHEAD_SECS)..claims.exp).contains(&now.as_second()) {
        return Err(ClosedError::NotNow);
    }
    let mut policy = match claims.policy {
        Some(fields) => restated(fields, open.policy)?,
        None => open.policy.clone(),
    };
    if claims.max_total_cents < policy.per_purchase_min_cents.unwrap_or(1).max(1) {
        return Err(ClosedError::TooSmall);
    }
    policy.per_purchase_max_cents = policy.per_purchase_max_cents.min(claims.max_total_cents);
    policy.validate().map_err(malformed)?;
    Ok(Closed { request_hash: claims.request_hash, nonce: claims.nonce, policy })
}

/// The hash of `{sellerSlug, items}`, from each line's SKU and quantity.
pub fn request_hash<'a>(
    seller_slug: &str,
    lines: impl Iterator<Item = (&'a str, u32)>,
) -> serde_json::Result<Digest> {
    let items: Vec<_> =
        lines.map(|(sku, quantity)| json!({ "sku": sku, "quantity": quantity })).collect();
    Digest::of_json(&json!({ "sellerSlug": seller_slug, "items": items }))
}

fn signed_payload(token: &str, key: &AgentKey) -> Result<Vec<u8>, ClosedError> {
    let verified = || {
        let [header, payload, signature] =
            jws::split(token)?.map(|part| part.parse::<Base64Url>().ok());
        key.verify(token.rsplit_once('.')?.0.as_bytes(), &signature?.0)?;
        Some((header?.0, payload?.0))
    };
    let (header, payload) = verified().ok_or(ClosedError::Signature)?;
    let header: Header = serde_json::from_slice(&header).map_err(malformed)?;
    if header.alg != key.algorithm() || header.typ != CLOSED_TYP {
        return Err(malformed(format!(
            "its alg must be {}, and its typ {CLOSED_TYP}",
            key.algorithm()
        )));
    }
    if header.kid.is_some_and(|kid| kid.chars().count() > MAX_KID_CHARS) {
        return Err(malformed(format!("its kid is over {MAX_KID_CHARS} characters")));
    }
    Ok(payload)
}

/// Reading a policy fills in defaults, so a limit that was left out is looked for first.
fn restated(fields: Map<String, Value>, open: &Policy) -> Result<Policy, ClosedError> {
    let spelt_out = json!(open);
    let mut limits = spelt_out.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null());
    if let Some((name, _)) = limits.find(|(name, _)| fields.get(*name).is_none_or(Value::is_null)) {
        return Err(ClosedError::Omits(name.clone()));
    }
    let policy: Policy = serde_json::from_value(fields.into()).map_err(malformed)?;
    policy.looser_field(open).map_or(Ok(policy), |field| Err(ClosedError::Loosens(field)))
}

fn malformed(cause: impl ToString) -> ClosedError {
    ClosedError::Malformed(cause.to_string())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    alg: String,
    typ: String,
    kid: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Claims {
    mandate_hash: Digest,
    request_hash: Digest,
    max_total_cents: i64,
    nonce: String,
    iat: i64,
    exp: i64,
    policy: Option<Map<String, Value>>,
}
