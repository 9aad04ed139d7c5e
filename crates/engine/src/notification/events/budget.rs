//! What the holder of a budget is told when it is stopped or resumed.

use procura_proof::record::Event;

use crate::{
    mandate::Mandate,
    outbox::{Notice, Topic},
};

pub fn status_changed(budget: &Mandate, event: &Event) -> Option<Notice> {
    let (what, body) = match event {
        Event::Pause => ("paused", "Nothing can be bought under it until it is resumed."),
        Event::Resume => ("resumed", "Agents can buy under it again."),
        Event::Revocation { .. } => ("revoked", "Nothing more can be bought under it."),
        _ => return None,
    };
    let title = format!("Your budget “{}” was {what}", budget.agent_name);
    Some(Notice::new(Topic::SharedBudget, &title, body, &budget.page()))
}
