//! Guesses a listing's category from its title and description, to compare with the seller's label.
//!
//! English puts the thing last and what describes it first, so a "coffee table" is a table. The
//! last noun of the title's first phrase, called the head, therefore counts most, and the
//! description least.

use procura_gate::Category;

use super::{
    fold::fold,
    lexicon::{LEXICON, Role, Term},
    terms::stems,
};

const MARKER: u32 = 14;
const HEAD: u32 = 10;
/// The weight of a head that is vague, or is followed by a word that may be the real head.
const UNSURE_HEAD: u32 = 6;
const HINT: u32 = 4;
const MODIFIER: u32 = 3;
const ASIDE: u32 = 1;
/// The most that the other words of the phrase can weigh together, so that they cannot outvote a
/// clear head.
const MAX_BESIDE_HEAD: u32 = 8;
const MAX_FROM_DESCRIPTION: u32 = 4;
const ENOUGH_TO_FILL: u32 = 3;
const ENOUGH_TO_DOUBT: u32 = 4;
const DESCRIPTION_CHARS: usize = 300;
/// What follows these says what the goods go with, not what they are.
pub const LINKS: [&str; 10] =
    ["with", "for", "in", "by", "from", "w", "fit", "compatible", "featuring", "include"];
/// Categories that mandates often deny. When the head names one, no other word can justify a
/// different label.
pub const GUARDED: [Category; 2] = [Category::Alcohol, Category::GiftCards];

/// These also name flavours, scents and colours, and do so on goods of every kind.
pub const EDIBLE: [Category; 3] = [Category::Groceries, Category::Spices, Category::Beverages];

pub struct Opinion {
    /// The head and the markers.
    leading: Vec<Vote>,
    beside: Vec<Vote>,
    described: Vec<Vote>,
}

#[derive(Clone, Copy)]
struct Vote {
    term: Term,
    weight: u32,
}

#[derive(Default)]
struct Phrase {
    terms: Vec<Term>,
    /// The place in `terms` of the last noun, or else of the last weak one.
    head: Option<usize>,
    unknown_after_head: bool,
    linked: bool,
}

impl Opinion {
    pub fn of(title: &str, description: &str) -> Self {
        let title = phrases(&fold(title));
        let sure = |phrase: &Phrase| phrase.head().is_some_and(|head| head.role == Role::Noun);
        let main = title.iter().position(|phrase| !phrase.linked && sure(phrase));
        let main = main.or_else(|| title.iter().position(|phrase| phrase.head.is_some()));
        let (mut leading, mut beside) = (Vec::new(), Vec::new());
        for (number, phrase) in title.iter().enumerate() {
            for (place, &term) in phrase.terms.iter().enumerate() {
                let is_head = phrase.head == Some(place);
                let (votes, weight) = match term.role {
                    Role::Marker => (&mut leading, MARKER),
                    Role::Hint | Role::Allows => (&mut beside, HINT),
                    _ if is_head && main == Some(number) => {
                        let sure = sure(phrase) && !phrase.unknown_after_head && !phrase.linked;
                        let flavour =
                            term.role == Role::Weak && phrase.unknown_after_head && is_edible(term);
                        (
                            &mut leading,
                            if sure {
                                HEAD
                            } else if flavour {
                                MODIFIER
                            } else {
                                UNSURE_HEAD
                            },
                        )
                    }
                    // In "printout paper" the vague word may be the head after all.
                    Role::Weak
                        if main == Some(number)
                            && phrase.head < Some(place)
                            && !is_edible(term) =>
                    {
                        (&mut leading, MODIFIER)
                    }
                    Role::Noun if is_head && !phrase.linked => (&mut beside, HINT),
                    Role::Noun if !phrase.linked => (&mut beside, MODIFIER),
                    _ => (&mut beside, ASIDE),
                };
                votes.push(Vote { term, weight });
            }
        }
        let opening: String = description.chars().take(DESCRIPTION_CHARS).collect();
        let terms = phrases(&fold(&opening)).into_iter().flat_map(|phrase| phrase.terms);
        let weight =
            |term: Term| if matches!(term.role, Role::Noun | Role::Marker) { 2 } else { ASIDE };
        let described = terms.map(|term| Vote { term, weight: weight(term) }).collect();
        Self { leading, beside, described }
    }

    /// `None` when the words say too little.
    pub fn likeliest(&self) -> Option<Category> {
        self.best().map(|(category, _)| category)
    }

    /// The likelier category, if the words do not bear this label out.
    pub fn doubts(&self, label: Category) -> Option<Category> {
        let (likeliest, score) = self.best().filter(|(_, score)| *score >= ENOUGH_TO_DOUBT)?;
        let fits = |vote: &Vote| vote.term.fits(label);
        let sure =
            || self.leading.iter().filter(|vote| vote.weight >= HEAD && vote.term.fits(likeliest));
        let guarded = GUARDED.contains(&likeliest)
            || (likeliest == Category::Electronics && EDIBLE.contains(&label));
        let fair = if guarded && sure().next().is_some() {
            sure().any(fits)
        } else {
            likeliest == label
                || self.leading.iter().any(fits)
                || self.beside.iter().any(|vote| vote.term.role == Role::Allows && fits(vote))
                || self.score(|term| term.fits(label)) * 2 >= score
        };
        (!fair).then_some(likeliest)
    }

    fn best(&self) -> Option<(Category, u32)> {
        let votes = self.leading.iter().chain(&self.beside).chain(&self.described);
        let mut named: Vec<Category> = votes.filter_map(|vote| vote.term.category).collect();
        named.sort_unstable();
        named.dedup();
        let scored = named.into_iter().map(|category| {
            let own = |term: Term| term.role != Role::Allows && term.category == Some(category);
            (category, self.score(own))
        });
        // Break a tie by how many of the other words fit the category.
        let fit = |category| self.score(|term| term.fits(category));
        scored
            .filter(|(_, score)| *score >= ENOUGH_TO_FILL)
            .max_by_key(|(it, score)| (*score, fit(*it)))
    }

    fn score(&self, counts: impl Fn(Term) -> bool) -> u32 {
        let weights = |votes: &[Vote]| {
            votes.iter().filter(|vote| counts(vote.term)).map(|vote| vote.weight).sum::<u32>()
        };
        let described = weights(&self.described).min(MAX_FROM_DESCRIPTION);
        weights(&self.leading) + (weights(&self.beside) + described).min(MAX_BESIDE_HEAD)
    }
}

impl Phrase {
    fn head(&self) -> Option<Term> {
        self.terms.get(self.head?).copied()
    }

    fn push(&mut self, term: Term) {
        let after_noun = self.head().is_some_and(|head| head.role == Role::Noun);
        if term.role == Role::Noun || (term.role == Role::Weak && !after_noun) {
            (self.head, self.unknown_after_head) = (Some(self.terms.len()), false);
        }
        if term.role != Role::Filler {
            self.terms.push(term);
        }
    }
}

fn is_edible(term: Term) -> bool {
    term.category.is_some_and(|category| EDIBLE.contains(&category))
}

/// Splits at punctuation and at linking words, and looks the words up.
fn phrases(folded: &str) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    let parts = folded.split([',', '|', '(', ')', '[', ']', ':', ';', '–', '—', '+']);
    for part in parts.flat_map(|part| part.split(" - ")) {
        let stems: Vec<String> = stems(part).collect();
        let (mut rest, mut phrase) = (stems.as_slice(), Phrase::default());
        while let Some(stem) = rest.first() {
            let found = LEXICON.longest(rest);
            match found {
                Some((term, _)) => phrase.push(term),
                None if LINKS.contains(&stem.as_str()) => {
                    let linked = Phrase { linked: true, ..Phrase::default() };
                    phrases.push(std::mem::replace(&mut phrase, linked));
                }
                None => {
                    let is_word = stem.len() > 2 && !stem.contains(|c: char| c.is_ascii_digit());
                    phrase.unknown_after_head |= is_word;
                }
            }
            // In "red wine glasses", one term's last word starts the next.
            let last = found.map_or(0, |(_, length)| length - 1);
            let next = rest.get(last..).filter(|_| last > 0).and_then(|rest| LEXICON.longest(rest));
            let shared = next.is_some_and(|(term, length)| length > 1 && term.role == Role::Noun);
            rest = rest.get(last + usize::from(!shared)..).unwrap_or_default();
        }
        phrases.push(phrase);
    }
    phrases
}
