//! A dictionary of terms of one or more words, in which a singular and its plural are one entry.

use rustc_hash::FxHashMap as HashMap;

use super::fold::fold;

pub struct Terms<T> {
    value: Option<T>,
    /// The terms that go on from here, by their next stem.
    longer: HashMap<String, Self>,
}

impl<T> Default for Terms<T> {
    fn default() -> Self {
        Self { value: None, longer: HashMap::default() }
    }
}

impl<T: Copy> Terms<T> {
    /// The place for a term's value, or `None` if the name has no words.
    pub fn entry(&mut self, name: &str) -> Option<&mut Option<T>> {
        let folded = fold(name);
        stems(&folded).next()?;
        let last = stems(&folded).fold(self, |terms, stem| terms.longer.entry(stem).or_default());
        Some(&mut last.value)
    }

    /// The longest term that the stems start with, and how many of them it takes.
    pub fn longest(&self, stems: &[String]) -> Option<(T, usize)> {
        let (mut terms, mut found) = (self, None);
        for (stem, length) in stems.iter().zip(1..) {
            let Some(longer) = terms.longer.get(stem) else { break };
            found = longer.value.map(|value| (value, length)).or(found);
            terms = longer;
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
