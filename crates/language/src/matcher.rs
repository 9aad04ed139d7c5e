//! Finds every way in which a pattern fits a run of tokens at one place.

use std::{collections::BTreeMap, rc::Rc};

use crate::{
    grammar::{Grammar, Leaf, Pattern},
    mark::Mark,
    notes::push_new,
};

/// Limits on the matcher's work. Text beyond them stays unmatched, and so becomes a question.
const MAX_REPEATS: usize = 40;
const MAX_FITS: usize = 64;

/// What the matcher reads: words for phrases, and then classes for clauses.
pub trait Tokens {
    fn word(&self, at: usize) -> &str;
    /// How many tokens from here may be passed over.
    fn skippable(&self, at: usize) -> usize;
    fn leaf(&self, leaf: Leaf, at: usize) -> Option<Fit>;
}

pub struct Matcher<'a> {
    grammar: &'static Grammar,
    tokens: &'a dyn Tokens,
    rules: BTreeMap<(usize, &'static str), Rc<[Fit]>>,
    leaves: BTreeMap<(usize, Leaf), Option<Fit>>,
}

#[derive(Clone, PartialEq)]
pub struct Fit {
    pub end: usize,
    pub marks: Vec<Mark>,
}

impl Fit {
    pub fn bare(end: usize) -> Self {
        Self { end, marks: Vec::new() }
    }
}

impl<'a> Matcher<'a> {
    pub fn new(grammar: &'static Grammar, tokens: &'a dyn Tokens) -> Self {
        Self { grammar, tokens, rules: BTreeMap::new(), leaves: BTreeMap::new() }
    }

    pub fn rule(&mut self, name: &'static str, at: usize) -> Rc<[Fit]> {
        if let Some(fits) = self.rules.get(&(at, name)) {
            return Rc::clone(fits);
        }
        let rule = self.grammar.rule(name);
        let fits: Rc<[Fit]> = rule.map(|rule| self.fits(rule, at)).unwrap_or_default().into();
        self.rules.insert((at, name), Rc::clone(&fits));
        fits
    }

    pub fn fits(&mut self, pattern: &Pattern, at: usize) -> Vec<Fit> {
        let tokens = self.tokens;
        let mut starts = at..=at + tokens.skippable(at);
        match pattern {
            Pattern::Word(words) => {
                let found = starts.find(|at| words.contains(&tokens.word(*at)));
                Vec::from_iter(found.map(|at| Fit::bare(at + 1)))
            }
            Pattern::Rule(name) => self.rule(name, at).to_vec(),
            Pattern::Leaf(leaf) => {
                let read = || match *leaf < Leaf::Pause {
                    true => starts.find_map(|at| tokens.leaf(*leaf, at)),
                    false => tokens.leaf(*leaf, at),
                };
                Vec::from_iter(self.leaves.entry((at, *leaf)).or_insert_with(read).clone())
            }
            Pattern::Mark(mark) => vec![Fit { end: at, marks: vec![mark.placed(at)] }],
            Pattern::Choice(choices) => {
                let mut all = Vec::new();
                for choice in choices {
                    self.fits(choice, at).into_iter().for_each(|fit| push_new(&mut all, fit));
                }
                all
            }
            Pattern::Sequence(parts) => {
                let Some((first, rest)) = parts.split_first() else { return vec![Fit::bare(at)] };
                let mut fits = self.fits(first, at);
                for part in rest {
                    if fits.is_empty() {
                        break;
                    }
                    fits = self.extend(&fits, part);
                }
                fits
            }
            Pattern::Repeat(part) => self.repeat(part, at),
            Pattern::Ahead(is_wanted, part) => {
                let holds = self.fits(part, at).is_empty() != *is_wanted;
                Vec::from_iter(holds.then(|| Fit::bare(at)))
            }
        }
    }

    /// Keeps, for each place where the repeats can end, the fewest that reach it.
    fn repeat(&mut self, part: &Pattern, at: usize) -> Vec<Fit> {
        let mut all = vec![Fit::bare(at)];
        let mut latest = 0;
        for _ in 0..MAX_REPEATS {
            let longer = self.extend(all.get(latest..).unwrap_or_default(), part);
            latest = all.len();
            for fit in longer {
                if all.len() < MAX_FITS && !all.iter().any(|known| known.end == fit.end) {
                    all.push(fit);
                }
            }
            if latest == all.len() {
                break;
            }
        }
        all
    }

    fn extend(&mut self, fits: &[Fit], part: &Pattern) -> Vec<Fit> {
        let mut longer = Vec::new();
        for fit in fits {
            for next in self.fits(part, fit.end) {
                let marks = fit.marks.iter().cloned().chain(next.marks).collect();
                push_new(&mut longer, Fit { end: next.end, marks });
            }
            if longer.len() > MAX_FITS {
                break;
            }
        }
        longer
    }
}
