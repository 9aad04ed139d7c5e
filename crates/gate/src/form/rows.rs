//! The form's lists of rows: `limits`, `approvals` and `schedule.except`.

use std::collections::BTreeSet;

use super::PolicyForm;

impl PolicyForm {
    pub const LISTS: [&str; 3] = ["limits", "approvals", "schedule.except"];

    /// The numbers of the rows of a list that have entries: 2 for `limits[2].per`.
    pub fn rows(&self, list: &str) -> BTreeSet<usize> {
        let rows = self.0.keys().filter_map(|name| row_of(name));
        rows.filter(|it| it.0 == list).map(|it| it.1).collect()
    }

    /// Adds an empty row, which the policy ignores until it is filled in, and returns its number.
    pub fn add_row(&mut self, list: &str) -> usize {
        let row = self.rows(list).last().map_or(0, |last| last.saturating_add(1));
        let (field, text) = match list {
            "limits" => ("per", "week"),
            "approvals" => ("need", "1"),
            _ => ("from", ""),
        };
        self.set(&format!("{list}[{row}].{field}"), text);
        row
    }

    /// The rows after it move up.
    pub fn remove_row(&mut self, list: &str, removed: usize) {
        for (name, text) in std::mem::take(&mut self.0) {
            match row_of(&name).filter(|(of, row, _)| *of == list && *row >= removed) {
                Some((_, row, _)) if row == removed => {}
                Some((_, row, field)) => self.set(&format!("{list}[{}].{field}", row - 1), text),
                None => self.set(&name, text),
            }
        }
    }

    /// Does what a row's button says: `limits` adds a row to that list, and `limits 2` removes one.
    pub fn change_rows(&mut self, button: &str) {
        match button.split_once(' ').map(|(list, row)| (list, row.parse())) {
            Some((list, Ok(row))) => self.remove_row(list, row),
            None if Self::LISTS.contains(&button) => _ = self.add_row(button),
            _ => {}
        }
    }
}

/// `limits[2].per` as its list, row and field.
pub fn row_of(name: &str) -> Option<(&str, usize, &str)> {
    let (list, rest) = name.split_once('[')?;
    let (row, field) = rest.split_once("].")?;
    Some((list, row.parse().ok()?, field))
}
