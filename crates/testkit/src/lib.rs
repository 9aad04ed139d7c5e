//! A writer of logs, a scripted model server, and a software passkey. The passkey signs with
//! aws-lc, so the verifier is not checked against itself.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "only tests call this crate")]

mod cbor;
mod history;
pub mod model;
mod passkey;

pub use history::{Bought, History};
pub use passkey::{Ceremony, Passkey, USER_PRESENT, USER_VERIFIED};
