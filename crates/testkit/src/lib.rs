//! A software passkey. It signs with aws-lc, so the verifier is not checked against itself.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "only tests call this crate")]

mod cbor;
mod passkey;

pub use passkey::{Ceremony, Passkey, USER_PRESENT, USER_VERIFIED};
