//! Web Push (RFC 8030). The message is encrypted for one browser (RFC 8291), and the request is
//! signed with the server's key (VAPID, RFC 8292).

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use p256::ecdsa::{Signature, SigningKey, signature::Signer};
use procura_outbound::{
    Request,
    header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use serde::Deserialize;
use serde_json::json;
use url::Url;
use web_push_native::p256::PublicKey;

use crate::{Failure, Message};

/// How long the push service keeps a message for a device that is off.
const KEPT_SECS: u32 = 3 * 24 * 3_600;
/// Push services refuse a signature that lasts over a day.
const SIGNATURE_LIFE_SECS: i64 = 12 * 3_600;
/// Chrome's, Firefox's, Safari's and Edge's, each with its subdomains.
const KNOWN_SERVICES: [&str; 4] =
    ["fcm.googleapis.com", "push.services.mozilla.com", "push.apple.com", "notify.windows.com"];

#[derive(Clone, PartialEq, Eq)]
pub struct Subscription {
    pub(crate) endpoint: Url,
    browser_key: PublicKey,
    auth: [u8; 16],
}

/// The server as push services know it. A subscription works only with the key that it was made for.
pub struct PushIdentity {
    key: SigningKey,
    contact: String,
}

impl Subscription {
    /// Reads the JSON of a browser's `PushSubscription`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Given {
            endpoint: Url,
            keys: Keys,
        }
        #[derive(Deserialize)]
        struct Keys {
            p256dh: String,
            auth: String,
        }
        // Some browsers have written these in padded, standard base64.
        let decode = |text: &str| {
            let text = text.trim_end_matches('=').replace('+', "-").replace('/', "_");
            URL_SAFE_NO_PAD.decode(text).ok()
        };
        let Given { endpoint, keys } = serde_json::from_str(text).ok()?;
        let browser_key = PublicKey::from_sec1_bytes(&decode(&keys.p256dh)?).ok()?;
        Some(Self { endpoint, browser_key, auth: decode(&keys.auth)?.try_into().ok()? })
    }

    pub(crate) fn is_at_known_service(&self) -> bool {
        let host = format!(".{}", self.endpoint.domain().unwrap_or_default());
        self.endpoint.port().is_none()
            && KNOWN_SERVICES.iter().any(|service| host.ends_with(&format!(".{service}")))
    }
}

impl PushIdentity {
    /// `None` for the one in four billion random secrets that is no P-256 key.
    pub fn new(secret: &[u8], server_host: &str) -> Option<Self> {
        let key = SigningKey::from_slice(secret).ok()?;
        Some(Self { key, contact: format!("https://{server_host}") })
    }

    /// What a browser takes as `applicationServerKey`.
    pub fn public_key(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.key.verifying_key().to_sec1_point(false))
    }

    fn authorization(&self, endpoint: &Url) -> String {
        let claims = json!({
            "aud": endpoint.origin().ascii_serialization(),
            "exp": Timestamp::now().as_second() + SIGNATURE_LIFE_SECS,
            "sub": self.contact,
        });
        let parts = [json!({ "typ": "JWT", "alg": "ES256" }), claims];
        let signed = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature: Signature = self.key.sign(signed.as_bytes());
        let signature = URL_SAFE_NO_PAD.encode(signature.to_bytes());
        format!("vapid t={signed}.{signature}, k={}", self.public_key())
    }
}

pub fn request(
    Subscription { endpoint, browser_key, auth }: &Subscription,
    message: &Message,
    from: &PushIdentity,
) -> Result<Request, Failure> {
    let plain = serde_json::to_vec(message).map_err(Failure::because)?;
    let encrypted =
        web_push_native::encrypt(plain, browser_key, &(*auth).into()).map_err(Failure::because)?;
    let urgency = if message.urgent { "high" } else { "normal" };
    let headers = HeaderMap::from_iter([
        (AUTHORIZATION, from.authorization(endpoint).parse().map_err(Failure::because)?),
        (CONTENT_ENCODING, HeaderValue::from_static("aes128gcm")),
        (CONTENT_TYPE, HeaderValue::from_static("application/octet-stream")),
        (HeaderName::from_static("ttl"), KEPT_SECS.into()),
        (HeaderName::from_static("urgency"), HeaderValue::from_static(urgency)),
    ]);
    Ok(Request::post(endpoint.clone(), headers, encrypted))
}
