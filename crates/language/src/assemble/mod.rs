//! Builds a policy from clauses. Clauses that disagree become a question; the later one does not
//! win.

mod budget;
mod expiry;
mod limits;
mod lists;

use procura_gate::{Currency, Policy};

use super::{
    Setting,
    clause::{Clause, Kind},
    notes::Notes,
    scan::Text,
    scope,
};

pub fn policy(
    text: &Text,
    mut clauses: Vec<Clause>,
    setting: &Setting,
    notes: &mut Notes,
) -> Option<Policy> {
    let period = budget::choose(text, &mut clauses, notes)?;
    let currency = budget::currency(text, &clauses, notes)?;
    scope::check(text, &clauses, notes);
    let mut draft = Draft { text, clauses: &clauses, currency, notes };
    let mut policy = Policy::new(currency, draft.budget(period)?);
    policy.time_zone.clone_from(&setting.zone_name);
    draft.set_limits(&mut policy);
    draft.set_lists(&mut policy);
    policy.name_sellers(&setting.sellers);
    policy.expires_at = draft.expiry(setting);
    if let Err(error) = policy.validate()
        && notes.questions.is_empty()
    {
        notes.ask(format!("That makes a policy whose {error}. Can you change it?"));
    }
    Some(policy)
}

struct Draft<'a> {
    text: &'a Text<'a>,
    clauses: &'a [Clause],
    currency: Currency,
    notes: &'a mut Notes,
}

impl<'a> Draft<'a> {
    fn all(&self, kinds: &'a [Kind]) -> impl Iterator<Item = &'a Clause> + use<'a> {
        self.clauses.iter().filter(move |clause| kinds.contains(&clause.kind))
    }

    fn quote(&self, clause: &Clause) -> String {
        self.text.quote(&clause.span)
    }

    /// The value that all clauses of these kinds give, with the first of them.
    fn agreed<T: PartialEq>(
        &mut self,
        kinds: &'a [Kind],
        mut value: impl FnMut(&mut Self, &Clause) -> Option<T>,
    ) -> Option<(T, &'a Clause)> {
        let mut first: Option<(T, &Clause)> = None;
        for clause in self.all(kinds) {
            match (value(self, clause), &first) {
                (Some(value), None) => first = Some((value, clause)),
                (Some(value), Some((known, earlier))) if value != *known => {
                    self.ask_which(earlier, clause);
                }
                _ => {}
            }
        }
        first
    }

    fn ask_which(&mut self, one: &Clause, other: &Clause) {
        let (one, other) = (self.quote(one), self.quote(other));
        self.notes.ask(format!("{one} and {other} disagree. Which one should stay?"));
    }
}
