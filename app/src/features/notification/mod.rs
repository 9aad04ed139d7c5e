//! Where a person is told of things, and of which.

mod actions;
mod adding;
mod channel;
pub mod page;
