//! A policy as the text of a form, with one named entry for each thing that a person can edit.

mod labels;
mod read;
mod show;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Category, Rail, Weekday};

/// An entry named with this and a slug holds the name that the form shows for that seller. It keeps
/// the name bound to the slug, even if another shop has taken the name since.
const SELLER_PREFIX: &str = "seller.";

/// Entries are named after the policy's JSON paths. An empty one takes the policy's default, and a
/// tick box holds `on` or nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PolicyForm(BTreeMap<String, String>);

impl PolicyForm {
    pub fn get(&self, name: &str) -> &str {
        self.raw(name).trim()
    }

    /// Exactly as typed.
    pub fn raw(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn set(&mut self, name: &str, text: impl ToString) {
        self.0.insert(name.to_owned(), text.to_string());
    }

    /// The name of a category's entry, which holds `allow`, `deny` or nothing.
    pub fn category_entry(category: Category) -> String {
        format!("category.{}", category.as_ref())
    }

    pub fn rail_entry(rail: Rail) -> String {
        format!("rail.{}", rail.as_ref())
    }

    pub fn day_entry(day: Weekday) -> String {
        format!("schedule.days.{}", day.as_ref())
    }

    /// The numbers of the rows of a list that have entries: 2 for `limits[2].per`.
    pub fn rows(&self, list: &str) -> BTreeSet<usize> {
        self.0
            .keys()
            .filter_map(|name| row_of(name))
            .filter(|it| it.0 == list)
            .map(|it| it.1)
            .collect()
    }

    /// Removes one row of a list, or all of them.
    pub fn remove_rows(&mut self, list: &str, only: Option<usize>) {
        self.0.retain(|name, _| {
            !row_of(name).is_some_and(|(of, row, _)| of == list && only.is_none_or(|it| it == row))
        });
    }

    /// The entries that no input shows, and that a page must send back as they are.
    pub fn hidden_entries(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter().filter(|(name, _)| name.starts_with(SELLER_PREFIX))
    }
}

/// `limits[2].per` as its list, row and field.
fn row_of(name: &str) -> Option<(&str, usize, &str)> {
    let (list, rest) = name.split_once('[')?;
    let (row, field) = rest.split_once("].")?;
    Some((list, row.parse().ok()?, field))
}
