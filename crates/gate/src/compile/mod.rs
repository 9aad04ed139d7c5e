//! Plain words to a policy, by grammar alone.

use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use crate::Policy;

/// Longer text gets a question at once.
pub const MAX_TEXT_CHARS: usize = 2_000;

/// Where and when the words were written, which gives "until Friday" its meaning.
#[derive(Clone, Debug)]
pub struct Setting {
    pub now: Timestamp,
    /// Becomes the policy's `timeZone`.
    pub zone_name: String,
    pub zone: TimeZone,
}

/// `policy` and `readback` are `None` exactly while a question is open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Compilation {
    pub policy: Option<Policy>,
    pub readback: Option<String>,
    /// Readings that the person did not spell out, such as "$" for US dollars.
    pub assumptions: Vec<String>,
    pub questions: Vec<String>,
}
