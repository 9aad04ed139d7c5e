//! A text as words, with the goods that they mention.

use std::ops::Range;

use procura_gate::Category;

use super::{
    cues::{CUES, Cue},
    kinds::{Entry, KINDS, KindId, Trait, Usage},
};
use crate::{
    fold::fold,
    lexicon::{LEXICON, Role, Term},
    opinion::EDIBLE,
    terms::stem,
};

pub struct Text {
    pub label: Category,
    pub words: Vec<Word>,
    /// One for each word.
    pub stems: Vec<String>,
    /// In the order in which they start.
    pub mentions: Vec<Mention>,
}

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

pub struct Mention {
    pub span: Range<usize>,
    pub term: Term,
    pub kind: Option<KindId>,
    pub is_brand: bool,
    /// It is part of a longer term, as "peanut" is of "peanut butter".
    pub is_inner: bool,
    pub in_other_sense: bool,
    /// The text says that the goods have none: "nut-free", "no nuts".
    pub is_denied: bool,
}

impl Text {
    pub fn read(text: &str, label: Category) -> Self {
        let words = split(&fold(text));
        let stems = words.iter().map(|word| stem(&word.spelling)).collect();
        let mut text = Self { label, words, stems, mentions: Vec::new() };
        let runs = text.words.chunk_by(|_, next| next.before < Gap::Comma);
        let mut start = 0;
        for length in Vec::from_iter(runs.map(<[Word]>::len)) {
            text.look_up(start..start + length);
            start += length;
        }
        text
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.words.iter().any(|word| word.cue == Some(cue))
    }

    pub fn spelling(&self, mention: &Mention) -> String {
        let words = self.words.get(mention.span.clone()).unwrap_or_default();
        Vec::from_iter(words.iter().map(|word| word.spelling.as_str())).join(" ")
    }

    pub fn last_word(&self, mention: &Mention) -> Option<&Word> {
        self.words.get(mention.span.end.checked_sub(1)?)
    }

    pub fn is_plural(&self, mention: &Mention) -> bool {
        let last = mention.span.end.saturating_sub(1);
        let forms = self.words.get(last).zip(self.stems.get(last));
        forms.is_some_and(|(word, stem)| {
            let is_owner = word.spelling.contains('\'');
            word.spelling.ends_with('s') && !is_owner && word.spelling != *stem
        })
    }

    fn look_up(&mut self, run: Range<usize>) {
        let mut covered = run.start;
        for at in run.clone() {
            let cues = [at + 1, run.end].map(|end| CUES.longest(self.stems_in(at..end)));
            for (cue, length) in cues.into_iter().flatten() {
                self.know(at..at + length);
                self.words.get_mut(at + length - 1).map(|word| word.cue.get_or_insert(cue));
            }
        }
        for at in run.clone() {
            // In "red wine glasses", one term's last word starts the next.
            let may_start = at + 1 >= covered;
            let found = may_start.then(|| self.mention(at..run.end)).flatten();
            if let Some((mention, other_senses)) = found.filter(|(it, _)| it.span.end > covered) {
                covered = mention.span.end;
                self.know(mention.span.clone());
                self.push_with_parts(mention, other_senses);
            }
        }
    }

    fn push_with_parts(&mut self, mut whole: Mention, other_senses: u8) {
        let Range { start, end } = whole.span;
        let mut parts = Vec::new();
        let spans = (start..end).flat_map(|from| (from + 1..=end).map(move |to| from..to));
        for span in spans.filter(|span| *span != (start..end)) {
            let found = self.mention(span.clone()).filter(|(part, _)| part.span == span);
            let Some((mut part, _)) = found else { continue };
            let is_marked = |at: usize| at - start < 8 && other_senses >> (at - start) & 1 == 1;
            part.is_inner = true;
            part.in_other_sense |= whole.is_brand
                || whole.term.role == Role::Filler
                || span.into_iter().any(is_marked);
            // "Dark chocolate" is chocolate, but "shea butter" is not butter.
            if part.span.end == end && part.term.category == whole.term.category {
                whole.kind = whole.kind.or(part.kind.filter(|_| whole.names_goods()));
            }
            parts.push(part);
        }
        self.mentions.push(whole);
        self.mentions.append(&mut parts);
    }

    /// The longest term at the start of these words, and which of its words are in another sense.
    fn mention(&self, within: Range<usize>) -> Option<(Mention, u8)> {
        let stems = self.stems_in(within.clone());
        let (listed, kind) = (LEXICON.longest(stems), KINDS.longest(stems));
        let length = listed.map(|it| it.1).max(kind.map(|it| it.1))?;
        let listed = listed.filter(|it| it.1 == length).map(|it| it.0);
        let entry = kind.filter(|it| it.1 == length).map(|it| it.0);
        let entry = entry.filter(|entry| !listed.is_some_and(|it| self.means_other(it, *entry)));
        let span = within.start..within.start + length;
        let word = self.words.get(span.start).filter(|_| length == 1);
        let is_adjective =
            |it: &Word| it.cue == Some(Cue::Adjective) && !it.spelling.ends_with('s');
        let mention = Mention {
            term: entry.map(|entry| merged(entry, listed)).or(listed)?,
            kind: entry.map(|entry| entry.kind),
            is_brand: entry.is_some_and(|entry| entry.usage == Usage::Brand),
            is_inner: false,
            in_other_sense: word.is_some_and(is_adjective),
            is_denied: self.denies(&span),
            span,
        };
        Some((mention, entry.map_or(0, |entry| entry.other_senses)))
    }

    /// Whether the label picks the lexicon's sense of a word: "cream" among cosmetics is not dairy.
    fn means_other(&self, listed: Term, entry: Entry) -> bool {
        let is_edible = |term: Term| term.category.is_some_and(|it| EDIBLE.contains(&it));
        listed.role == Role::Weak
            && listed.fits(self.label)
            && !entry.term.fits(self.label)
            && !is_edible(listed)
    }

    fn denies(&self, span: &Range<usize>) -> bool {
        let joined = |at: usize| self.words.get(at).filter(|word| word.before == Gap::Space);
        let says = |at: usize, any: &[&str]| {
            joined(at).is_some_and(|word| any.contains(&word.spelling.as_str()))
        };
        let before = span.start.checked_sub(1).and_then(|at| self.words.get(at));
        let other_free = ["range", "run", "from", "of", "shipping", "delivery", "gift"];
        (says(span.end, &["free"]) && !says(span.end + 1, &other_free))
            || (joined(span.start).is_some()
                && before.is_some_and(|it| it.cue == Some(Cue::Lacking)))
    }

    fn stems_in(&self, span: Range<usize>) -> &[String] {
        self.stems.get(span).unwrap_or_default()
    }

    fn know(&mut self, span: Range<usize>) {
        self.words.get_mut(span).into_iter().flatten().for_each(|word| word.known = true);
    }
}

impl Mention {
    pub fn names_goods(&self) -> bool {
        matches!(self.term.role, Role::Noun | Role::Weak)
    }

    /// It is there in its usual sense, and is not denied.
    pub fn is_meant(&self) -> bool {
        !self.in_other_sense && !self.is_denied
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.kind.is_some_and(|kind| kind.has(wanted))
    }

    pub fn is_in(&self, categories: &[Category]) -> bool {
        self.term.category.is_some_and(|category| categories.contains(&category))
    }

    pub fn is_flavour(&self) -> bool {
        self.is(Trait::Flavour) || self.is_in(&[Category::Spices])
    }

    pub fn is_food_or_drink(&self) -> bool {
        self.is_in(&EDIBLE) || self.is_in(&[Category::Alcohol])
    }
}

impl Word {
    pub fn is_unknown(&self) -> bool {
        let is_word = self.spelling.len() > 2 && self.spelling.chars().all(|c| !c.is_numeric());
        is_word && !self.known
    }
}

/// A kind's term, which also fits the categories that the lexicon gives the same words.
fn merged(entry: Entry, listed: Option<Term>) -> Term {
    let mut term = listed.map_or(entry.term, |listed| entry.term.or_fitting(listed));
    let is_vague = listed.is_some_and(|it| matches!(it.role, Role::Weak | Role::Filler));
    if entry.kind.has_own(Trait::Quality) {
        term.role = listed.map_or(Role::Allows, |it| it.role).max(Role::Marker);
    } else if entry.kind.has_own(Trait::Typical) {
        term.role = Role::Hint;
    } else if entry.usage == Usage::Weak || (is_vague && entry.usage == Usage::Plain) {
        term.role = Role::Weak;
    }
    term
}

fn split(folded: &str) -> Vec<Word> {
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
