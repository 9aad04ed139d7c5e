//! The built binary, driven over HTTP and from the command line.
#![cfg(test)]

mod agent_api;
mod audit;
mod browser_guards;
mod command_line;
mod models;
mod paid_calls;
mod razorpay;
mod running;
mod seller_api;
