//! The readback's sentences on budgets and approvers. They name nobody: the page that shows them
//! says whose the passkeys are.

use crate::{Approval, Policy};

/// What the later sentences call "it".
pub fn subject(policy: &Policy) -> &'static str {
    if policy.holder.is_some() { "This budget" } else { "Your agent" }
}

pub fn place(policy: &Policy) -> Vec<String> {
    let sentences = [
        policy.holder.as_ref().map(|_| "Its holder may sign mandates under it, for agents or other people, and all that they buy counts together."),
        policy.parent.as_ref().map(|_| "It draws on a budget above, whose limits and approvals also apply."),
    ];
    sentences.into_iter().flatten().map(str::to_owned).collect()
}

pub fn approvals(policy: &Policy) -> Vec<String> {
    let mut approvals = Vec::from_iter(&policy.approvals);
    approvals.sort_by_key(|approval| approval.above_cents);
    let sentence = |&Approval { above_cents, need, ref approvers }| {
        let purchase = match above_cents {
            0 => "Every purchase".to_owned(),
            cents => format!("A purchase above {}", policy.money(cents)),
        };
        let who = match approvers.len() {
            1 => "the person".to_owned(),
            2 if need == 2 => "both people".to_owned(),
            listed if listed == need as usize => format!("all {listed} people"),
            listed => format!("{need} of the {listed} people"),
        };
        format!("{purchase} needs the approval of {who} listed for that.")
    };
    let stand_in = (policy.holder.is_some() && !approvals.is_empty()).then(|| {
        "Nobody beneath you approves their own purchase. If that leaves too few, you stand in for them."
            .to_owned()
    });
    approvals.into_iter().map(sentence).chain(stand_in).collect()
}
