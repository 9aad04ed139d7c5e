//! A simulator of PayPal's REST API, which the real client talks to over HTTP.
//!
//! It shares no types with the client, so that a mistake in one is not copied into the other.

mod api;
mod approval;
mod books;
mod error;
mod fault;
mod ids;
mod money;
mod pages;
mod playing;
mod simulator;

pub use api::Webhook;
pub use books::{CaptureEntry, PayoutEntry, SubmittedEvidence};
pub use error::SimulatorError;
pub use fault::{Effect, Fault, Operation};
pub use simulator::{Simulator, SimulatorConfig};
