//! Where a model's draft and the person's words disagree.

use std::collections::BTreeSet;

use procura_gate::PolicyForm;

use super::fields::Fields;
use crate::llm::{figures, shortened};

const MAX_WARNINGS: usize = 8;

impl Fields {
    /// Drops each preference that is not in `words`. The model's own prose is never shown or
    /// signed, so a phrase that it reports as left out must occur there too.
    pub fn check_against(&mut self, words: &str) -> Vec<String> {
        let is_theirs = |phrase: &str| !phrase.trim().is_empty() && words.contains(phrase.trim());
        let (mut warnings, wishes) = (self.figure_warnings(words), self.preferences.len());
        self.preferences.retain(|wish| is_theirs(wish));
        if self.preferences.len() < wishes {
            warnings.push("A preference that is not in your words was removed.".to_owned());
        }
        let limited = self.limits.iter().flat_map(|limit| &limit.goods);
        let goods = self.only_goods.iter().chain(&self.never_goods).chain(limited);
        warnings.extend(goods.filter(|name| !mentions(words, name)).map(|name| {
            format!("The draft names the goods “{}”, which your words do not.", shortened(name, 40))
        }));
        warnings.extend(self.left_out.iter().filter(|phrase| is_theirs(phrase)).map(|phrase| {
            format!("“{}” is left out, and will not be enforced.", shortened(phrase.trim(), 200))
        }));
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.split_off(MAX_WARNINGS).len();
            warnings.push(format!("Warnings not shown: {more}."));
        }
        warnings
    }

    fn figure_warnings(&self, words: &str) -> Vec<String> {
        let written: BTreeSet<String> = figures(words).collect();
        let (mut used, mut warnings) = (BTreeSet::new(), Vec::new());
        let in_rows = self
            .limits
            .iter()
            .flat_map(|limit| [limit.amount.clone(), limit.purchases.map(|most| most.to_string())]);
        let named = self
            .figure_entries()
            .map(|(name, text)| (format!("“{}”", PolicyForm::label(name)), text));
        for (label, text) in
            named.into_iter().chain(in_rows.map(|text| ("A further limit".to_owned(), text)))
        {
            for figure in figures(&text.unwrap_or_default()) {
                // "Always ask" is written as 0.
                if !written.contains(&figure) && figure != "0" {
                    warnings.push(format!(
                        "{label} is {figure}, a figure that your words do not have."
                    ));
                }
                used.insert(figure);
            }
        }
        warnings.extend(written.difference(&used).map(|figure| {
            format!(
                "Your words have the figure {}, which no amount or count uses.",
                shortened(figure, 20)
            )
        }));
        warnings
    }
}

pub fn mentions(words: &str, name: &str) -> bool {
    !name.trim().is_empty() && words.to_lowercase().contains(&name.trim().to_lowercase())
}
