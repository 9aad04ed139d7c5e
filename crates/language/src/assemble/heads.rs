//! Sums for each person, which add up to one limit.

use super::Draft;
use crate::{
    clause::Clause,
    mark::{Shade, picked},
    phrase::Class,
};

impl Draft<'_> {
    /// How many people the text says that there are.
    pub(super) fn heads(&self) -> Option<u32> {
        let counted = self.phrases.iter().filter(|it| it.is(Shade::Heads));
        let mut counts = picked!(counted.flat_map(|it| &it.marks), Count);
        counts.next().copied().filter(|first| *first > 0 && counts.all(|it| it == first))
    }

    /// "$15 a head for 12 people" is $180.
    pub(super) fn for_all_heads(&mut self, clause: &Clause, cents: i64) -> Option<i64> {
        let is_each =
            clause.has(Class::Each) && clause.has(Class::Per) && clause.has(Class::Person);
        match self.heads() {
            Some(heads) if clause.has(Class::PerHead) || is_each => {
                let all = cents.saturating_mul(heads.into());
                self.notes.assume(format!(
                    "{} is {} for all {heads}, however it is shared.",
                    self.quote(&clause.span),
                    self.in_words(all)
                ));
                Some(all)
            }
            None if clause.has(Class::PerHead) => {
                let head = clause.first(Class::PerHead)?.span.clone();
                self.cannot("A mandate has one budget, whoever it is spent for.", &head);
                None
            }
            _ => Some(cents),
        }
    }
}
