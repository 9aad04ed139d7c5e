//! The Razorpay client. An order's `receipt` is its purchase's id, and a refund's is our id for it.

mod entity;
mod orders;
mod session;
mod settlement;

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use url::Url;

use crate::{
    CheckoutWidget, ConfigError, Disputes, OrderSearch, Payouts, Processor, Realm, Wallets,
    transport,
};

/// One merchant's Razorpay account.
#[derive(Debug)]
pub struct Razorpay {
    config: RazorpayConfig,
    http: Client,
}

/// Test and live mode share these addresses. The key decides.
pub const API_URL: &str = "https://api.razorpay.com";
pub const CHECKOUT_SCRIPT_URL: &str = "https://checkout.razorpay.com/v1/checkout.js";
pub const TEST_KEY_PREFIX: &str = "rzp_test_";

const NAME: &str = "Razorpay";
/// For an order and for a refund.
const SMALLEST_PAISE: i64 = 100;

#[derive(Clone, Debug)]
pub struct RazorpayConfig {
    pub base_url: Url,
    pub script_url: Url,
    pub key_id: String,
    pub key_secret: SecretString,
    /// Without it, no event verifies.
    pub webhook_secret: Option<SecretString>,
    /// For each HTTP exchange. One call of the rail may need several.
    pub timeout: Duration,
}

impl Razorpay {
    pub fn new(config: RazorpayConfig) -> Result<Self, ConfigError> {
        Ok(Self { http: transport::client(&config.base_url, config.timeout)?, config })
    }
}

impl Processor for Razorpay {
    fn realm(&self) -> Realm {
        if transport::is_loopback(&self.config.base_url) {
            Realm::Simulator
        } else if self.config.key_id.starts_with(TEST_KEY_PREFIX) {
            Realm::Test
        } else {
            Realm::Live
        }
    }

    fn wallets(&self) -> Option<&dyn Wallets> {
        None
    }

    fn payouts(&self) -> Option<&dyn Payouts> {
        None
    }

    fn dispute_desk(&self) -> Option<&dyn Disputes> {
        None
    }

    fn order_search(&self) -> Option<&dyn OrderSearch> {
        Some(self)
    }

    fn widget(&self) -> Option<&dyn CheckoutWidget> {
        Some(self)
    }
}

impl CheckoutWidget for Razorpay {
    fn script_url(&self) -> &str {
        self.config.script_url.as_str()
    }

    fn hosts(&self) -> &'static str {
        "https://*.razorpay.com"
    }

    fn key_id(&self) -> &str {
        &self.config.key_id
    }

    fn signed(&self, order_id: &str, payment_id: &str, signature: &str) -> bool {
        is_signed(&self.config.key_secret, format!("{order_id}|{payment_id}").as_bytes(), signature)
    }
}

/// Checks a hex HMAC-SHA256 in constant time.
fn is_signed(secret: &SecretString, message: &[u8], signature: &str) -> bool {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes());
    let (Ok(mac), Ok(signature)) = (mac, hex::decode(signature)) else { return false };
    mac.chain_update(message).verify_slice(&signature).is_ok()
}
