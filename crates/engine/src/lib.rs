//! Procura's use cases, over one store. Pages, routes and commands are thin callers of [`Engine`].
//!
//! A use case that acts for someone takes an [`Account`] or an [`Agent`], and only a session or a
//! token yields one. This crate knows no HTTP server and no UI.

#[macro_use]
mod store;

mod account;
mod address;
mod approval;
mod audit;
mod books;
mod catalog;
mod checkout;
mod demo;
mod dispute;
mod engine;
mod errand;
mod error;
mod intent;
mod jobs;
mod keys;
mod line;
mod live;
mod local;
mod log;
mod mandate;
mod mode;
mod model;
mod notice;
mod operator;
mod paid_call;
mod passkey;
mod payment;
mod payout;
mod processor;
mod purchase;
mod random;
mod receipt;
mod reconcile;
mod refund;
pub mod replay;
mod restore;
mod sale;
mod seat;
mod sheet;
mod shop;
mod ticket;
mod vitals;
mod wallet;
mod webhook;

pub use account::{
    Account, DEFAULT_MAX_VISITORS, INVITATION_LIFE, Invitation, MAX_MEMBER_NAME_CHARS, NewMember,
    Profile, SESSION_LIFE, Session,
};
pub use address::DeliveryAddress;
pub use approval::APPROVAL_WAIT;
pub use audit::{AuditLog, ConsistencyProof, Export, InclusionProof, known_zone};
pub use books::{Balance, Book, Entry};
pub use catalog::{Browse, Catalog, Paged, Product, SearchHit, Shop, Viewer};
pub use checkout::Widget;
pub use demo::{DEMO_AGENT, DEMO_WORDS, DemoPayer};
pub use dispute::{Dispute, DisputeCase, EvidenceItem, MAX_NARRATIVE_CHARS};
pub use engine::{Clock, Config, Engine, create_data_dir, system_clock};
pub use errand::{Errand, ErrandState, ErrandStep, MAX_ERRAND_CHARS, NewErrand, StepKind};
pub use error::{Error, Result};
pub use jobs::{Job, JobAttempt, JobKind, JobState};
pub use local::{CallCart, ConsentCheck, Local, Revoked};
pub use log::LogEntry;
pub use mandate::{
    Agent, BudgetStatus, BurnDown, Mandate, MandateDraft, Replaces, Revision, Signed,
    SigningRequest, StatusChange, setting_in, time_zone,
};
pub use model::{CallState, Cost, ModelCall, ModelDay, ModelDraft, ModelSetup, ModelUse, Prices};
pub use notice::{Notice, Notifier};
pub use operator::Remedy;
pub use paid_call::{CallOrder, Claim, SettlementReport};
pub use passkey::{OwnPasskey, PasskeyRegistration, PasskeyRequest};
pub use payout::Payout;
pub use processor::pays_out;
pub use procura_rails::{Processor, Realm, Shipment};
pub use purchase::{
    LedgerFilter, LedgerPage, Nonce, Order, OrderLine, Purchase, PurchaseAnswer, PurchaseState,
    Trace,
};
pub use random::new_id;
pub use refund::{Refund, RefundState};
pub use sale::{Sale, SellerOrder, SellerOrderAnswer, Standing, StatementLine};
pub use seat::{PayoutAddress, Seat};
pub use shop::{
    Destination, Excerpt, MAX_SHOP_NAME_CHARS, MAX_SHOPS, NewShop, OwnShop, Preview,
    ReferencePrice, Saved, catalog_setting, shop_currencies,
};
pub use store::SQLITE_FILE;
pub use vitals::Vitals;
pub use wallet::Wallet;
