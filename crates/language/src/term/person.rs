//! The people whom the writer shares a budget with, by their whole or first names.

use procura_gate::Approver;

use crate::{scan::Text, spelling::is_unknown};

const FAMILY: &str = "mum mom dad mums moms dads mother father";

/// Everyone whom the longest name at `at` could mean, and where it ends. It may be possessive.
pub fn colleagues<'a>(
    text: &Text,
    at: usize,
    people: &'a [Approver],
) -> Option<(usize, Vec<&'a Approver>)> {
    // An account that is called "Me" or "First" must not capture those words.
    let may_be_a_name = is_unknown(text, at) || text.is_capitalised(at) || text.is(at, FAMILY);
    if people.is_empty() || !may_be_a_name || text.is(at, "me us i myself first") {
        return None;
    }
    let initial = text.word(at).chars().next();
    let alike = people.iter().filter(|it| it.name.to_lowercase().chars().next() == initial);
    // A whole name outranks a first name of the same length.
    let fits = alike.filter_map(|person| {
        let name = Text::scan(&person.name);
        let is_here = |nth: usize| {
            text.word(at + nth).strip_prefix(name.word(nth)).is_some_and(|rest| {
                let written = text.written(&(at + nth..at + nth + 1));
                rest.is_empty() || (rest == "s" && written.contains(['\'', '’']))
            })
        };
        let is_whole = (0..name.len()).all(is_here);
        is_here(0).then_some(((if is_whole { name.len() } else { 1 }, is_whole), person))
    });
    let fits = Vec::from_iter(fits);
    let best = fits.iter().map(|(rank, _)| *rank).max().filter(|(length, _)| *length > 0)?;
    Some((at + best.0, fits.into_iter().filter(|it| it.0 == best).map(|it| it.1).collect()))
}
