//! Answering a held purchase.

mod actions;
mod approvers;
pub mod card;
pub mod pages;
pub mod pay;
