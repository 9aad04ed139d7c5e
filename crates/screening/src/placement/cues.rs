//! Words that name no goods, but say how to read the words around them.

use std::sync::LazyLock;

use super::kinds::{list, records};
use crate::terms::Terms;

const SOURCE: &str = include_str!("cues.txt");

pub static CUES: LazyLock<Terms<Cue>> = LazyLock::new(|| {
    let mut cues = Terms::default();
    for (cue, terms) in records(SOURCE).filter_map(parse) {
        for term in list(terms) {
            cues.entry(term).map(|entry| entry.get_or_insert(cue));
        }
    }
    cues
});

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Cue {
    /// Says nothing, but is no brand's name.
    Ordinary,
    /// Names goods only in the plural: "sweet" is not "sweets".
    Adjective,
    /// The shape in which the goods before it are sold.
    Form,
    /// What follows goes with the goods, or is compared with them.
    Serving,
    /// What follows is in the goods.
    Containing,
    /// What follows is not in the goods.
    Lacking,
    /// How drinks are described by those who taste them.
    Tasting,
    /// Said of alcohol and nicotine, and of little else.
    Strength,
    /// How food is sold, and drinks and gadgets are not.
    Weight,
}

fn parse(record: &str) -> Option<(Cue, &str)> {
    let (cue, terms) = record.split_once(':')?;
    Some((cue.parse().ok()?, terms))
}

#[cfg(test)]
#[test]
fn every_record_has_a_cue() {
    records(SOURCE).for_each(|record| assert!(parse(record).is_some(), "{record}"));
}
