//! One client for Anthropic's Messages API and for OpenAI-compatible servers. It knows no database.
//!
//! A [`Chat`] takes instructions only as `&'static str`, and everything else only as [`Quoted`], so
//! no outside text can be pasted into a prompt.

mod anthropic;
mod chat;
mod client;
mod openai;
mod quote;
mod reply;

pub use chat::{Chat, Tool, object_schema};
pub use client::{ANTHROPIC_URL, Api, Client, ClientConfig, ConfigError, Request};
pub use quote::Quoted;
pub use reply::{Billed, Exchange, Failure, Reply, ToolCall, Usage};
