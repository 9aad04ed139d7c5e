//! A term for goods, where it occurs in a text.

use std::ops::Range;

use procura_gate::Category;

use super::kinds::{KindId, Trait};
use crate::{
    lexicon::{Role, Term},
    opinion::EDIBLE,
};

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
