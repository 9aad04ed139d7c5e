//! Orders v2: charge a saved wallet in one step, or open a checkout and capture it later.

mod breakdown;
mod build;
mod read;

pub(super) use build::{capture, charge, checkout, show};
pub(super) use read::{
    Progress, read_capture, read_charge, read_checkout, read_statement, read_status,
};
