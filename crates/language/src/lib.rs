//! Plain words to a policy, by grammar alone.
//!
//! `scan` makes tokens. `parse` covers them with the clauses of `grammar/*.grammar`, whose leaves
//! are read by `sum`, `number`, `goods`, `shop` and `date`. `scope` checks that no clause was meant
//! to narrow its neighbour, and `assemble` builds the policy. Whatever is left over, or could be
//! read in two ways, is a question.

mod assemble;
mod clause;
mod date;
mod goods;
mod grammar;
mod matcher;
mod notes;
mod number;
mod parse;
mod scan;
mod scope;
mod shop;
mod stray;
mod sum;

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use notes::Notes;
use procura_gate::{Category, Policy, Seller, readback};
use scan::Text;

/// The longest text that is compiled. Anything longer gets a question.
pub const MAX_TEXT_CHARS: usize = 2_000;

/// Compiles text to a policy, or to questions. A returned policy always passes
/// [`Policy::validate`].
pub fn compile(text: &str, setting: &Setting) -> Compilation {
    let mut notes = Notes::default();
    let policy = read(text, setting, &mut notes).filter(|_| notes.questions.is_empty());
    let (mut choices, mut marks) = (Vec::new(), Vec::new());
    if policy.is_none() {
        let label = "Start again from $100 a month on anything, with none of these rules";
        choices.push(Choice { label: label.to_owned(), text: "$100 a month".to_owned() });
        marks.extend((!text.is_empty()).then_some(0..text.len()));
    }
    Compilation {
        choices,
        marks,
        readback: policy.as_ref().map(readback),
        policy,
        assumptions: notes.assumptions,
        questions: notes.questions,
    }
}

/// The categories that a free phrase names, in order of mention. Negation is not read: "no tea"
/// names beverages. Only the first [`MAX_TEXT_CHARS`] characters count.
pub fn categories_named(text: &str) -> Vec<Category> {
    let opening: String = text.chars().take(MAX_TEXT_CHARS).collect();
    goods::named_in(&Text::scan(&opening))
}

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

/// The result of [`compile`]. `policy` and `readback` are `None` exactly when there is a question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Compilation {
    pub policy: Option<Policy>,
    pub readback: Option<String>,
    /// Readings that the person did not spell out, such as "$" for US dollars.
    pub assumptions: Vec<String>,
    pub questions: Vec<String>,
    /// One to three ways to settle every question, if there are any.
    pub choices: Vec<Choice>,
    /// The bytes of the text that the questions are about, in order and apart.
    #[serde(skip)]
    pub marks: Vec<std::ops::Range<usize>>,
}

/// One answer to all the open questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Everything that it changes.
    pub label: String,
    /// The whole mandate reworded, which compiles with no question.
    pub text: String,
}

fn read(source: &str, setting: &Setting, notes: &mut Notes) -> Option<Policy> {
    if source.chars().nth(MAX_TEXT_CHARS).is_some() {
        notes.ask(format!("That is too long. Can you say it in {MAX_TEXT_CHARS} characters?"));
        return None;
    }
    let text = Text::scan(source);
    let clauses = parse::clauses(&text, &setting.sellers, notes)?;
    assemble::policy(&text, clauses, setting, notes)
}
