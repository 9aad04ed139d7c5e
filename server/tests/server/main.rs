//! The built binary, driven over HTTP and from the command line.
#![cfg(test)]

mod agent_api;
mod audit;
mod browser_guards;
mod command_line;
mod members;
mod models;
mod operation;
mod paid_calls;
mod process;
mod razorpay;
mod releases;
mod resilience;
mod running;
mod seller_api;
mod walk;
