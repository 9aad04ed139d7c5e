//! Splits a text into words, each with what stands before it.

use super::cues::{CUES, Cue};
use crate::terms::stem;

pub struct Word {
    pub spelling: String,
    pub before: Gap,
    /// The cue whose last word this is.
    pub cue: Option<Cue>,
    /// It is part of a term or a cue.
    pub known: bool,
    /// A currency's sign stands before it.
    pub is_price: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Space,
    And,
    Comma,
    Stop,
}

impl Word {
    pub fn is_unknown(&self) -> bool {
        let is_word = self.spelling.len() > 2 && self.spelling.chars().all(|c| !c.is_numeric());
        is_word && !self.known
    }
}

pub fn split(folded: &str) -> Vec<Word> {
    let (mut words, mut before, mut is_price) = (Vec::new(), Gap::Stop, false);
    let ends_word = |c: char| !c.is_alphanumeric() && c != '\'';
    let mut pieces = folded.split_inclusive(ends_word).peekable();
    while let Some(piece) = pieces.next() {
        let word = piece.trim_end_matches(ends_word);
        let spelling = word.trim_matches('\'').to_lowercase();
        if spelling == "and" {
            before = before.max(Gap::And);
        } else if !spelling.is_empty() {
            // A unit says the same whether or not it touches its number.
            let unit = spelling.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_measure = !unit.is_empty() && unit.len() < spelling.len();
            let found = is_measure.then(|| CUES.longest(&[stem(unit)])).flatten();
            let cue = found.map(|(cue, _)| cue);
            words.push(Word { spelling, before, cue, known: false, is_price });
            before = Gap::Space;
        }
        is_price = piece.ends_with(['$', '£', '€', '₹']);
        let spaced = pieces.peek().is_none_or(|next| next.starts_with(ends_word));
        // Two letters before a full stop are taken as a word cut short, as in "Dr. Pepper".
        let stops = spaced && word.len() != 2;
        before = before.max(match piece.chars().next_back() {
            Some('.' | '!' | '?') if stops => Gap::Stop,
            Some('\n' | ';' | '•') => Gap::Stop,
            Some(',' | '|' | '(' | ')' | '[' | ']' | ':' | '–' | '—' | '+') => Gap::Comma,
            Some('-') if word.is_empty() => Gap::Comma,
            Some('&' | '/') => Gap::And,
            _ => Gap::Space,
        });
    }
    words
}
