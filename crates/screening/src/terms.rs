//! A dictionary of terms of one or more words, in which a singular and its plural are one entry.

use rustc_hash::FxHashMap as HashMap;

use super::fold::fold;

pub struct Terms<T> {
    /// Keyed by the term's stems, joined. `None` marks a prefix of a longer term.
    entries: HashMap<String, Option<T>>,
}

impl<T> Default for Terms<T> {
    fn default() -> Self {
        Self { entries: HashMap::default() }
    }
}

impl<T: Copy> Terms<T> {
    /// The place for a term's value, or `None` if the name has no words.
    pub fn entry(&mut self, name: &str) -> Option<&mut Option<T>> {
        let mut key = String::new();
        for stem in stems(&fold(name)) {
            key += &stem;
            self.entries.entry(key.clone()).or_default();
            key.push(' ');
        }
        self.entries.get_mut(key.trim_end())
    }

    /// The longest term that the stems start with, and how many of them it takes.
    pub fn longest(&self, stems: &[String]) -> Option<(T, usize)> {
        let (first, rest) = stems.split_first()?;
        let mut found = self.entries.get(first)?.map(|term| (term, 1));
        let mut key = first.clone();
        for (stem, length) in rest.iter().zip(2..) {
            key.push(' ');
            key += stem;
            let Some(entry) = self.entries.get(&key) else { break };
            found = entry.map(|term| (term, length)).or(found);
        }
        found
    }
}

/// Lowercase words, spelt so that a singular and its plural are equal.
pub fn stems(folded: &str) -> impl Iterator<Item = String> {
    let words = folded.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.map(stem).filter(|stem| !stem.is_empty() && stem != "and")
}

pub fn stem(word: &str) -> String {
    let mut stem = word.to_ascii_lowercase();
    stem.retain(|c| c != '\'');
    // These plurals name other goods than their singulars do, so they keep their ending.
    let plural_only =
        ["shorts", "glasses", "tights", "flats", "pumps", "chips", "greens", "trunks"];
    if stem.len() <= 3 || plural_only.contains(&stem.as_str()) {
        return stem;
    }
    let endings = [
        ("sses", "ss"),
        ("ss", "ss"),
        ("ies", "y"),
        ("ie", "y"),
        ("ches", "ch"),
        ("che", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("oes", "o"),
        ("oe", "o"),
        ("ives", "ife"),
        ("lves", "lf"),
        ("s", ""),
    ];
    let ending = endings.iter().find(|(ending, _)| stem.ends_with(ending));
    // "Ties" and "olives" only add an s.
    let regular = stem.len() == 4 || stem == "olives" || stem == "drives";
    match ending {
        Some(("ies" | "ives" | "xes", _)) if regular => drop(stem.pop()),
        Some((ending, singular)) => {
            stem.truncate(stem.len() - ending.len());
            stem += singular;
        }
        None => {}
    }
    stem
}
