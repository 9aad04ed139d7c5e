//! Plain words to a policy, by grammar alone.

use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

use crate::{Category, Policy, Seller};

/// Longer text gets a question at once.
pub const MAX_TEXT_CHARS: usize = 2_000;

/// Where and when the words were written, which gives "until Friday" its meaning.
#[derive(Clone, Debug)]
pub struct Setting {
    pub now: Timestamp,
    /// Becomes the policy's `timeZone`.
    pub zone_name: String,
    pub zone: TimeZone,
    /// The shops that "only from Ravi's Spices" may mean, by name or slug.
    pub sellers: Vec<Seller>,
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

/// Words that no construction accounts for become a question. There are no constructions yet.
pub fn compile(text: &str, _setting: &Setting) -> Compilation {
    let opening: String = text.chars().take(60).collect();
    let questions = vec![format!("I can't turn “{opening}” into a rule.")];
    Compilation { policy: None, readback: None, assumptions: Vec::new(), questions }
}

/// The categories that a free phrase names, in order of mention.
pub fn categories_named(text: &str) -> Vec<Category> {
    let text = text.to_lowercase();
    let mut named: Vec<_> =
        Category::ALL.iter().filter_map(|c| Some((text.find(c.label())?, *c))).collect();
    named.sort_unstable();
    named.into_iter().map(|(_, category)| category).collect()
}
