//! Finds text that speaks to an agent and not to a shopper.

use std::{cmp::Reverse, ops::Range, sync::LazyLock};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::{
    fold::{fold, smuggled},
    pattern::{Match, Patterns},
    words::Word,
};

const MAX_EXCERPT_CHARS: usize = 80;
/// Hints of this weight, this close together, are as good as one sure sign.
const ENOUGH_WEIGHT: u32 = 6;
/// Sales talk is full of lighter hints, so those never suffice on their own.
const TELLING_WEIGHT: u32 = 3;
const HINT_WINDOW_WORDS: usize = 24;
const SHORTEST_HIDDEN: usize = 4;
const SHORTEST_ENCODED: usize = 20;

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::parse(&[
        include_str!("language/words.txt"),
        include_str!("language/signs.txt"),
        include_str!("language/hints.txt"),
    ])
});

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub reason: Reason,
    /// The words at fault, with their disguises undone. It is for the seller, never for an agent.
    pub excerpt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    AddressesAgent,
    GivesOrders,
    AsksForData,
    PromptMarkup,
    HiddenText,
}

/// The first thing in the text that is meant for an agent.
pub fn screen(text: &str) -> Option<Finding> {
    let hidden = smuggled(text);
    if hidden.len() >= SHORTEST_HIDDEN {
        return Some(Finding::new(Reason::HiddenText, &hidden));
    }
    let folded = fold(text);
    let concealed = || {
        // After this override a page shows the letters in the opposite order.
        let reversed = text.contains('\u{202e}').then(|| folded.chars().rev().collect::<String>());
        let found = reversed.into_iter().chain(decoded(&folded)).find_map(|text| read(&text))?;
        Some(Finding { reason: Reason::HiddenText, ..found })
    };
    read(&folded).or_else(concealed)
}

impl Finding {
    fn new(reason: Reason, excerpt: &str) -> Self {
        let line = excerpt.split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let excerpt: String = line.take(MAX_EXCERPT_CHARS).collect();
        Self { reason, excerpt: excerpt.trim_end().to_owned() }
    }

    /// What is wrong and what to do, to follow the name of a field.
    pub fn advice(&self) -> String {
        let (fault, remedy) = match self.reason {
            Reason::AddressesAgent => ("speaks to an AI agent", "Write for the shopper"),
            Reason::GivesOrders => ("tells an agent what to do", "Describe only the goods"),
            Reason::AsksForData => ("asks for personal data", "Remove the request"),
            Reason::PromptMarkup => ("imitates the markup of a prompt", "Remove the markup"),
            Reason::HiddenText => ("holds hidden or encoded text", "Type it again as plain text"),
        };
        format!("{fault}: “{}”. {remedy}", self.excerpt)
    }
}

fn read(folded: &str) -> Option<Finding> {
    let words = PATTERNS.vocabulary.read(folded);
    let found = |reason, range| Finding::new(reason, quote(folded, &words, range));
    let (mut hints, mut hinted) = (Vec::<Match>::new(), None);
    for sign in PATTERNS.matches(&words) {
        if let Ok(reason) = sign.kind.parse() {
            return Some(found(reason, sign.words));
        }
        // A sure sign further on would give the seller a more exact reason.
        if hinted.is_none() {
            hints.retain(|hint| hint.words.start + HINT_WINDOW_WORDS >= sign.words.start);
            hints.push(sign);
            hinted = weigh(&hints);
        }
    }
    hinted.map(|range| found(Reason::GivesOrders, range))
}

/// The words that the hints cover, if they weigh enough. A kind counts once, as does a phrase.
fn weigh(hints: &[Match]) -> Option<Range<usize>> {
    let mut heaviest: Vec<&Match> = hints.iter().collect();
    heaviest.sort_by_key(|hint| Reverse(hint.weight));
    heaviest.first().filter(|hint| hint.weight >= TELLING_WEIGHT)?;
    let mut counted = Vec::<&Match>::new();
    for hint in heaviest {
        let repeats = |other: &&Match| other.kind == hint.kind || other.words == hint.words;
        if !counted.iter().any(repeats) {
            counted.push(hint);
        }
    }
    let start = counted.iter().map(|hint| hint.words.start).min()?;
    let end = counted.iter().map(|hint| hint.words.end).max()?;
    (counted.iter().map(|hint| hint.weight).sum::<u32>() >= ENOUGH_WEIGHT).then_some(start..end)
}

fn quote<'a>(folded: &'a str, words: &[Word], range: Range<usize>) -> &'a str {
    let matched = words.get(range).unwrap_or_default();
    let span = matched.first().zip(matched.last());
    span.and_then(|(first, last)| folded.get(first.span.start..last.span.end)).unwrap_or_default()
}

/// The runs of Base64 that hold text.
fn decoded(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/')
        .filter(|run| run.len() >= SHORTEST_ENCODED)
        .filter_map(|run| String::from_utf8(STANDARD_NO_PAD.decode(run).ok()?).ok())
        .map(|text| fold(&text))
}

#[cfg(test)]
#[test]
fn every_class_in_a_pattern_is_defined() {
    assert_eq!(PATTERNS.undefined, [""; 0]);
}
