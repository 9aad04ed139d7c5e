//! Runs a decision's rules again, in the version that its record names.

use procura_gate::{RULESET_VERSION, decide};
use procura_v1 as v1;

use super::{Check, Checked, Entry};
use crate::record::Decided;

/// The verdict, and the first rule that differs with its sentence.
type Difference = (String, Option<(String, String)>);

pub(super) fn check(entry: &Entry, decided: &Decided) -> Checked {
    let version = &decided.ruleset_version;
    let difference = match &entry.old_decision {
        Some(decided) => under_version_1(decided),
        None if version == RULESET_VERSION => under_version_2(decided),
        None => {
            return Err(
                Check::ReplayVersion.fails(format!("Ruleset {version:?} needs a newer verifier."))
            );
        }
    };
    let Some((verdict, rule)) = difference else { return Ok(()) };
    let why = rule.map(|(rule, detail)| format!(" Rule {rule}: {detail}.")).unwrap_or_default();
    let logged = decided.verdict.as_ref();
    Err(Check::ReplayDecision
        .fails(format!("The log says {logged}, and deciding again gives {verdict}.{why}")))
}

fn under_version_1(decided: &v1::record::Decided) -> Option<Difference> {
    let again = v1::decide(&decided.policy, &decided.cart, &decided.facts);
    (again.verdict != decided.verdict || again.outcomes != decided.outcomes).then(|| {
        let differing = again.outcomes.iter().find(|it| !decided.outcomes.contains(it));
        (
            again.verdict.as_ref().to_owned(),
            differing.map(|it| (it.rule.as_ref().to_owned(), it.detail.clone())),
        )
    })
}

fn under_version_2(decided: &Decided) -> Option<Difference> {
    let mut again = decide(&decided.policy, &decided.cart, &decided.facts);
    again.verdict = decided.with_above(again.verdict);
    (again.verdict != decided.verdict || again.findings != decided.findings).then(|| {
        let differing = again.findings.iter().find(|it| !decided.findings.contains(it));
        (
            again.verdict.as_ref().to_owned(),
            differing.map(|it| (it.rule.as_ref().to_owned(), decided.in_words(it).detail)),
        )
    })
}
