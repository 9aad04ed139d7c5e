//! Procura's use cases, over one store. Pages, routes and commands are thin callers of [`Engine`].
//!
//! A use case that acts for someone takes an [`Account`] or an [`Agent`], and only a session or a
//! token yields one. This crate knows no HTTP server and no UI.

#[macro_use]
mod store;

mod account;
mod approval;
mod catalog;
mod demo;
mod engine;
mod error;
mod intent;
mod jobs;
mod keys;
mod live;
mod log;
mod mandate;
mod passkey;
mod payment;
mod purchase;
mod random;
mod receipt;
mod seat;
mod ticket;
mod wallet;

pub use account::{Account, SESSION_LIFE};
pub use approval::APPROVAL_WAIT;
pub use catalog::{Catalog, Product, SearchHit, Shop};
pub use demo::{DEMO_WORDS, DemoPayer};
pub use engine::{Clock, Config, Engine, create_data_dir, system_clock};
pub use error::{Error, Result};
pub use jobs::{Job, JobAttempt, JobKind, JobState};
pub use log::LogEntry;
pub use mandate::{
    Agent, BudgetStatus, BurnDown, Mandate, MandateDraft, Replaces, Revision, Signed,
    SigningRequest, StatusChange, setting_in, time_zone,
};
pub use passkey::{PasskeyRegistration, PasskeyRequest};
pub use purchase::{
    LedgerFilter, LedgerPage, Order, OrderLine, Purchase, PurchaseAnswer, PurchaseState, Trace,
};
pub use random::new_id;
pub use seat::PayoutAddress;
pub use wallet::Wallet;
