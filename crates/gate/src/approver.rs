//! The people whom a signer can name as approvers. A policy holds only their passkeys.

use serde::{Deserialize, Serialize};

use crate::{Approval, KeyId, Policy, join};

/// Stands for listed passkeys whose owner the reader does not share a budget with.
const UNKNOWN: &str = "someone who has left or changed passkeys";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approver {
    pub name: String,
    /// Empty for a demo visitor who has no passkey.
    pub keys: Vec<KeyId>,
    /// Whoever is writing or reading the mandate.
    pub is_me: bool,
}

impl Approver {
    /// Those whom a typed name could mean: "me", a whole name, or else a first name.
    pub fn named<'a>(people: &'a [Self], typed: &str) -> Vec<&'a Self> {
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
        let typed = words(typed);
        let is_me = matches!(typed.join(" ").as_str(), "me" | "i" | "myself");
        let whole =
            people.iter().filter(|it| if is_me { it.is_me } else { words(&it.name) == typed });
        match Vec::from_iter(whole) {
            found if is_me || !found.is_empty() => found,
            _ => people.iter().filter(|it| words(&it.name).get(..1) == Some(&typed)).collect(),
        }
    }
}

impl Approval {
    /// Each approver's name, with `me` for the reader's own.
    pub fn names<'a>(&self, people: &'a [Approver], me: &'a str) -> Vec<&'a str> {
        let name = |keys: &Vec<KeyId>| {
            owner(people, keys).map_or(UNKNOWN, |it| if it.is_me { me } else { &it.name })
        };
        self.approvers.iter().map(name).collect()
    }

    /// Such as `Sam or Kim`, or `any 2 of Sam, Kim and Lee`.
    pub fn in_words(need: u32, names: &[&str]) -> String {
        match need as usize {
            1 => join(names, "or"),
            need if need == names.len() => join(names, "and"),
            need => format!("any {need} of {}", join(names, "and")),
        }
    }
}

impl Policy {
    /// Whether it lists an approver who is not among these people, with the keys that they have now.
    pub fn lists_absent_approver(&self, people: &[Approver]) -> bool {
        self.approvals.iter().flat_map(|it| &it.approvers).any(|keys| owner(people, keys).is_none())
    }

    /// Who approves what, in a line for each amount. The readback leaves the names out.
    pub fn approvers_in_words(&self, people: &[Approver]) -> Vec<String> {
        let mut approvals = Vec::from_iter(&self.approvals);
        approvals.sort_by_key(|approval| approval.above_cents);
        let line = |approval: &Approval| {
            let who = Approval::in_words(approval.need, &approval.names(people, "you"));
            match approval.above_cents {
                0 => format!("Every purchase: {who}"),
                cents => format!("Above {}: {who}", self.money(cents)),
            }
        };
        approvals.into_iter().map(line).collect()
    }
}

fn owner<'a>(people: &'a [Approver], keys: &[KeyId]) -> Option<&'a Approver> {
    people.iter().find(|it| it.keys.iter().any(|key| keys.contains(key)))
}
