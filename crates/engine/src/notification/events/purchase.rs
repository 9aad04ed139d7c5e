//! What a buyer is told of a purchase. What the agent wrote about it is left out.

use procura_gate::RuleResult;
use procura_proof::record::{Event, RefundCause, ReleaseReason};

use super::clock_time;
use crate::{
    amount::Cents,
    outbox::{Notice, Topic, shortened},
    purchase::{Purchase, PurchaseState},
};

const MAX_ITEMS_CHARS: usize = 240;

/// `None` once it no longer waits.
pub fn held(purchase: &Purchase) -> Option<Notice> {
    let waiting = purchase.state == PurchaseState::AwaitingApproval;
    let deadline =
        clock_time(purchase.approval_deadline.filter(|_| waiting)?, &purchase.decision.policy);
    Some(Notice::new(
        Topic::Held,
        &format!("Approve {}?", total_at_shop(purchase)),
        &format!("{} wants: {}. Answer by {deadline}.", purchase.agent_name, items(purchase)),
        &approval_path(purchase),
    ))
}

/// What became of a held cart.
pub fn answer(purchase: &Purchase, event: &Event) -> Option<Notice> {
    let word = match event {
        Event::Approval { .. } => "Approved",
        Event::Release { reason: ReleaseReason::Declined, .. } => "Declined",
        Event::Release { reason: ReleaseReason::ApprovalExpired, .. } => "Not answered in time",
        Event::Release { .. } => "Cancelled",
        _ => return None,
    };
    Some(about(purchase, Topic::Answer, &format!("{word}: {}", total_at_shop(purchase)), ""))
}

/// A block, a payment or its failure, or a refund.
pub fn outcome(purchase: &Purchase, event: &Event) -> Option<Notice> {
    let what = total_at_shop(purchase);
    let (topic, title, note) = match event {
        Event::Decision(_) => (Topic::Block, format!("Blocked: {what}"), &*why_blocked(purchase)),
        // Procura never sees a paid tool call's money arrive.
        Event::Capture { .. } if purchase.decision.facts.paid_call.is_some() => {
            (Topic::Payment, format!("Authorized {what}"), "")
        }
        Event::Capture { .. } => (Topic::Payment, format!("Paid {what}"), ""),
        Event::LateCapture { .. } => {
            let note = "The payment arrived after the cart was released, so it will be refunded.";
            (Topic::Payment, format!("Paid too late: {what}"), note)
        }
        Event::Release { .. } => (Topic::Payment, format!("Payment failed: {what}"), ""),
        Event::Refund { cause, refunded_cents, .. } => {
            let amount = purchase.money(Cents(*refunded_cents));
            let note = match cause {
                RefundCause::Rejected => "The seller turned the order down.",
                RefundCause::Lapsed => "The seller did not answer in time.",
                _ => "",
            };
            (Topic::Refund, format!("Refunded {amount} from {}", purchase.seller_name()), note)
        }
        _ => return None,
    };
    Some(about(purchase, topic, &title, note))
}

pub fn approval_path(purchase: &Purchase) -> String {
    format!("/approvals/{}", purchase.id)
}

pub fn total_at_shop(purchase: &Purchase) -> String {
    format!("{} at {}", purchase.cart().total(), purchase.seller_name())
}

pub fn items(purchase: &Purchase) -> String {
    shortened(&purchase.items_in_words(), MAX_ITEMS_CHARS)
}

fn about(purchase: &Purchase, topic: Topic, title: &str, note: &str) -> Notice {
    let body = format!("{} ordered: {}. {note}", purchase.agent_name, items(purchase));
    Notice::new(topic, title, &body, &format!("/purchases/{}", purchase.id))
}

fn why_blocked(purchase: &Purchase) -> String {
    let outcomes = purchase.decision.outcomes();
    let blocking = outcomes.iter().find(|outcome| outcome.result == RuleResult::Block);
    blocking.map_or("It did not match what you asked for.", |it| &it.detail).to_owned()
}
