//! Whether a listing is of the goods that a policy names, such as coffee or nuts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CartItem, Category, ListingFacts, words};

/// How a listing stands to one name for goods. Ordered from furthest to closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoodsMatch {
    /// Its title has the word, in another sense: a coffee table, or nut-free biscuits.
    Not,
    /// It is something else that contains them, as a coffee cake does. A ban covers it, and an
    /// allowance does not.
    Has,
    Is,
}

/// What screening's vocabulary says of a listing, by each name that it knows for the goods. A name
/// that is absent is looked for in the title.
pub type GoodsNamed = BTreeMap<String, GoodsMatch>;

/// What a rule may know of the kind of goods on one line.
#[derive(Clone, Copy, Debug)]
pub struct Article<'a> {
    pub title: &'a str,
    pub category: Category,
    pub likelier_category: Option<Category>,
    pub goods: &'a GoodsNamed,
}

/// Brands and flavours lend their names to these, so a word in the title never allows one.
const GUARDED: [Category; 2] = [Category::Alcohol, Category::GiftCards];

impl<'a> Article<'a> {
    /// A paid tool call has no listing.
    pub fn of(item: &'a CartItem, listing: Option<&'a ListingFacts>) -> Self {
        static NONE: GoodsNamed = GoodsNamed::new();
        Self {
            title: &item.title,
            category: item.category,
            likelier_category: listing.and_then(|listing| listing.likelier_category),
            goods: listing.map_or(&NONE, |listing| &listing.goods),
        }
    }

    pub fn match_with(self, name: &str) -> GoodsMatch {
        let known = self.goods.iter().filter(|(known, _)| words::same(known, name));
        match known.map(|(_, how)| *how).max() {
            Some(how) => how,
            None if !words::has_phrase(self.title, name) => GoodsMatch::Not,
            None if self.may_be_in(&GUARDED) => GoodsMatch::Has,
            None => GoodsMatch::Is,
        }
    }

    pub(crate) fn is_any(self, names: &[String]) -> bool {
        names.iter().any(|name| self.match_with(name) == GoodsMatch::Is)
    }

    pub(crate) fn has_any(self, names: &[String]) -> bool {
        names.iter().any(|name| self.match_with(name) >= GoodsMatch::Has)
    }

    /// For a limit, which restricts: a word in the title counts in every category.
    pub(crate) fn counts_as_any(self, names: &[String]) -> bool {
        Self { category: Category::Other, likelier_category: None, ..self }.is_any(names)
    }

    /// By the seller's label, or by screening's.
    pub(crate) fn may_be_in(self, categories: &[Category]) -> bool {
        categories.iter().any(|it| *it == self.category || Some(*it) == self.likelier_category)
    }
}
