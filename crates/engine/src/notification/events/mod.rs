//! Which notices a log record calls for, and their words.

mod account;
mod limits;
mod plan;
mod purchase;
mod sale;

use jiff::{Timestamp, tz::TimeZone};
use procura_gate::{Policy, Verdict};
use procura_proof::record::{Event, Record, ReleaseReason};

use super::audience::Listeners;
use crate::{
    Result,
    db::Conn,
    id::{AccountId, MandateId},
    mandate::{Mandate, known_zone},
    outbox::Topic,
    purchase::Purchase,
};
pub use plan::{Once, Plan};

/// A record, with the people whom it concerns.
pub struct Logged {
    pub record: Record,
    /// Whose mandate it is logged on.
    pub holder: Option<AccountId>,
    /// For a capture, who runs the shop.
    pub seller: Option<AccountId>,
    /// For a confirmation, who made it.
    pub confirmer: Option<AccountId>,
}

pub async fn plan_for(
    conn: &mut Conn,
    listeners: &Listeners,
    Logged { record, holder, seller, confirmer }: &Logged,
    plan: &mut Plan,
) -> Result<()> {
    let (seq, event) = (record.seq, &record.event);
    if let Event::Confirmation { action, .. } = event {
        plan.tell(listeners.among(confirmer), account::confirmed(action), seq);
    }
    let (Some(link), Some(holder)) = (&record.link, holder) else { return Ok(()) };
    let mandate_id = MandateId::from(link.mandate_id.as_str());
    for &topic in topics_of(event) {
        let people = match topic {
            Topic::Account => listeners.among([holder]),
            Topic::Order => listeners.among(seller),
            Topic::Dispute => listeners.operators_for(Some(holder)),
            _ => listeners.of_mandate(conn, topic, &mandate_id, holder).await?,
        };
        if people.is_empty() {
            continue;
        }
        let Some(purchase_id) = event.purchase_id() else {
            let mandate = Mandate::load(conn, &mandate_id).await?;
            plan.tell(people, Some(account::signed(&mandate, record)), seq);
            continue;
        };
        let purchase = Purchase::load(conn, &purchase_id.into()).await?;
        match topic {
            Topic::Limit => {
                for (notice, once) in limits::nearly_used(conn, &purchase).await? {
                    plan.tell_once(people.clone(), notice, once);
                }
            }
            Topic::Order => plan.tell(people, Some(sale::new_order(&purchase)), seq),
            Topic::Dispute => plan.tell(people, sale::dispute(conn, &purchase, event).await?, seq),
            Topic::Held => plan.tell(people, purchase::held(&purchase), seq),
            Topic::Answer if purchase.verdict() == Verdict::Ask => {
                plan.withdraw(Topic::Held, purchase::approval_path(&purchase));
                plan.tell(people, purchase::answer(&purchase, event), seq);
            }
            Topic::Answer => {}
            _ => plan.tell(people, purchase::outcome(&purchase, event), seq),
        }
    }
    Ok(())
}

fn topics_of(event: &Event) -> &'static [Topic] {
    use ReleaseReason::{OperatorReleased, PaymentFailed, WalletUnlinked};
    match event {
        Event::Mandate { .. } => &[Topic::Account],
        Event::Decision(decided) => match decided.verdict {
            Verdict::Allow => &[Topic::Limit],
            Verdict::Ask => &[Topic::Held, Topic::Limit],
            Verdict::Block => &[Topic::Block],
        },
        Event::Release { reason: PaymentFailed | OperatorReleased | WalletUnlinked, .. } => {
            &[Topic::Payment]
        }
        Event::Approval { .. } | Event::Release { .. } => &[Topic::Answer],
        Event::Capture { .. } => &[Topic::Payment, Topic::Order],
        Event::LateCapture { .. } => &[Topic::Payment],
        Event::Refund { .. } => &[Topic::Refund],
        Event::Dispute { .. } => &[Topic::Dispute],
        _ => &[],
    }
}

/// On the clock of the policy's zone.
pub fn clock_time(at: Timestamp, policy: &Policy) -> String {
    let zone = known_zone(&policy.time_zone).unwrap_or(TimeZone::UTC);
    at.to_zoned_datetime(zone).strftime("%-d %b at %H:%M %Z").to_string()
}
