//! What a seller and an operator are told. Neither message names the buyer, or their agent.

use jiff::Timestamp;
use procura_proof::record::{DisputeState, Event};

use super::purchase::{items, total_at_shop};
use crate::{
    Result,
    amount::Cents,
    db::Conn,
    outbox::{Notice, Topic},
    purchase::Purchase,
};

pub fn new_order(purchase: &Purchase) -> Notice {
    let title = format!("New order: {}", total_at_shop(purchase));
    Notice::new(Topic::Order, &title, &format!("{}.", items(purchase)), "/seller")
}

pub async fn dispute(
    conn: &mut Conn,
    purchase: &Purchase,
    event: &Event,
) -> Result<Option<Notice>> {
    let Event::Dispute { dispute_id, state, .. } = event else { return Ok(None) };
    let stored = sql!("SELECT cents, respond_by FROM disputes WHERE id = $1", dispute_id);
    let (cents, respond_by): (Cents, Option<Timestamp>) = stored.one(conn).await?;
    let news = match state {
        DisputeState::NeedsResponse => "needs your answer",
        DisputeState::UnderReview => "is under review",
        DisputeState::Won => "was won",
        DisputeState::Lost => "was lost",
    };
    let deadline = respond_by.filter(|_| *state == DisputeState::NeedsResponse);
    let deadline = deadline.map(|at| at.strftime("Answer by %-d %b at %H:%M UTC.").to_string());
    Ok(Some(Notice::new(
        Topic::Dispute,
        &format!("A dispute over {} {news}", purchase.money(cents)),
        &format!("The order was {}. {}", total_at_shop(purchase), deadline.unwrap_or_default()),
        &format!("/operator/disputes/{dispute_id}"),
    )))
}
