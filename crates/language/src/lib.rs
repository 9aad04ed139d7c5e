//! Plain words to a policy, by grammar alone.
//!
//! `scan` makes tokens and `spelling` repairs them. `phrase` groups them by class, with the readers
//! in `term` for sums, dates, goods and shops. `parse` covers the phrases with clauses, `scope`
//! works out which clause narrows which, and `assemble` builds the policy. Whatever is left over,
//! or could be read in two ways, is a question, and `choices` rewords the text to settle it.

mod assemble;
mod choices;
mod clause;
mod edit;
mod grammar;
mod mark;
mod matcher;
mod notes;
mod parse;
mod phrase;
mod plausibility;
mod reader;
mod scan;
mod scope;
mod spelling;
mod stray;
mod term;

use std::ops::Range;

use jiff::{Timestamp, tz::TimeZone};
use procura_gate::{Approver, Category, Currency, Policy, Seller, readback};
use serde::{Deserialize, Serialize};

use notes::{Question, push_new};
use reader::{Reader, Reading};
use scan::Text;

/// The longest text that is compiled. Anything longer gets a question.
pub const MAX_TEXT_CHARS: usize = 2_000;
/// Only the first few questions are shown, so that the first one stands out.
const MAX_QUESTIONS: usize = 5;

/// Compiles text to a policy, or to questions. A returned policy always passes
/// [`Policy::validate`].
pub fn compile(text: &str, setting: &Setting) -> Compilation {
    let reader = Reader::new(setting);
    let reading = reader.read(text);
    let choices = match reading.policy {
        Some(_) => Vec::new(),
        None => choices::offer(&reader, text, &reading),
    };
    let Reading { policy, notes, .. } = reading;
    let mut questions = Vec::new();
    notes.questions.iter().for_each(|question| push_new(&mut questions, question.words.clone()));
    questions.truncate(MAX_QUESTIONS);
    Compilation {
        readback: policy.as_ref().map(readback),
        policy,
        assumptions: notes.assumptions,
        questions,
        choices,
        marks: marks(&notes.questions),
    }
}

/// The categories that a free phrase names, in order of mention. Negation is not read: "no tea"
/// names beverages. Only the first [`MAX_TEXT_CHARS`] characters count.
pub fn categories_named(text: &str) -> Vec<Category> {
    let opening: String = text.chars().take(MAX_TEXT_CHARS).collect();
    term::named_in(&Text::scan(&opening))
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
    /// The currency that the mandate must have, if that is known. A bare number or a sign such as "$" is read in it.
    pub currency: Option<Currency>,
    /// Those whom "ask Sam" may mean, and the writer.
    pub people: Vec<Approver>,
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
    pub marks: Vec<Range<usize>>,
}

/// One answer to all the open questions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Everything that it changes.
    pub label: String,
    /// The whole mandate reworded, which compiles with no question.
    pub text: String,
}

fn marks(questions: &[Question]) -> Vec<Range<usize>> {
    let all = questions.iter().flat_map(|question| &question.marks);
    let mut marks = Vec::from_iter(all.filter(|bytes| !bytes.is_empty()).cloned());
    marks.sort_by_key(|bytes| bytes.start);
    marks.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    marks
}
