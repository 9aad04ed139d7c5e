//! The one HTTP client for URLs that others name, such as a member's webhook. It speaks only https,
//! connects only to public addresses, follows no redirect, uses no proxy, and bounds the time and
//! the size of an answer. A [`PrivateHost`] lifts the first two rules for one host and port.

mod client;
mod error;
mod private_host;
mod public_address;

pub use client::{Client, Limits, Request, Response};
pub use error::Error;
pub use private_host::PrivateHost;
pub use public_address::is_public;
pub use reqwest::{Method, StatusCode, header};
