//! The engine's use cases, with the real PayPal client talking to the simulator. They run on
//! SQLite, or on PostgreSQL under `scripts/with-postgres`.

#![cfg(test)]

mod access;
mod approval;
mod audit;
mod books;
mod budget;
mod buyer;
mod caller;
mod catalog;
mod closed;
mod consent;
mod database;
mod dispute;
mod evidence;
mod forgery;
mod ledger;
mod mandate;
mod models;
mod paid_call;
mod passkey;
mod payment;
mod payout;
mod purchase;
mod razorpay;
mod refund;
mod replay;
#[cfg(unix)]
mod restore;
mod rig;
mod screening;
mod seller;
mod shop;
mod simulation;
mod together;
mod webhook;
