//! A text as words, with the goods that they mention.

use std::ops::Range;

use procura_gate::Category;

use super::{
    cues::{CUES, Cue},
    kinds::{Entry, KINDS, Trait, Usage},
    mention::Mention,
    word::{Gap, Word, split},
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
            let is_for_babies = whole.is_in(&[Category::Baby]) && !part.is_food_or_drink();
            let is_same = part.term.category == whole.term.category || is_for_babies;
            if part.span.end == end && is_same && !part.in_other_sense {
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
            term: shelved(entry.map(|entry| merged(entry, listed)).or(listed)?, self.label),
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

/// Shops put health goods among toiletries, and a baby's food and soap among baby goods.
fn shelved(term: Term, label: Category) -> Term {
    let neighbours: &[Category] = match label {
        Category::Health => &[Category::PersonalCare],
        Category::PersonalCare => &[Category::Health],
        Category::Baby => &[Category::Groceries, Category::PersonalCare],
        _ => &[],
    };
    if term.category.is_some_and(|it| neighbours.contains(&it)) { term.also(label) } else { term }
}
