//! Which notices a log record calls for, and their words.

mod account;
mod budget;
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
    /// Who signed the mandate that it is logged on.
    pub signer: Option<AccountId>,
    /// For a capture, who runs the shop.
    pub seller: Option<AccountId>,
    /// For a confirmation, who made it.
    pub confirmer: Option<AccountId>,
}

pub async fn plan_for(
    conn: &mut Conn,
    listeners: &Listeners,
    Logged { record, signer, seller, confirmer }: &Logged,
    plan: &mut Plan,
) -> Result<()> {
    let (seq, event) = (record.seq, &record.event);
    if let Event::Confirmation { action, .. } = event {
        plan.tell(listeners.among(confirmer), account::confirmed(action), seq);
    }
    let (Some(link), Some(signer)) = (&record.link, signer) else { return Ok(()) };
    let (mandate_id, topics) = (MandateId::from(link.mandate_id.as_str()), topics_of(event));
    if topics.is_empty() {
        return Ok(());
    }
    let Some(purchase_id) = event.purchase_id() else {
        let mandate = Mandate::load(conn, &mandate_id).await?;
        if topics.contains(&Topic::Account) {
            plan.tell(listeners.among([signer]), Some(account::signed(&mandate, record)), seq);
        }
        let holder = mandate.holder_id.iter().filter(|holder| *holder != signer);
        plan.tell(listeners.among(holder), budget::status_changed(&mandate, event), seq);
        return Ok(());
    };
    let purchase = Purchase::load(conn, &purchase_id.into()).await?;
    for &topic in topics {
        match topic {
            Topic::Limit => limits::warn(conn, listeners, &purchase, plan).await?,
            Topic::Order => {
                plan.tell(listeners.among(seller), Some(sale::new_order(&purchase)), seq);
            }
            Topic::Dispute => {
                let notice = sale::dispute(conn, &purchase, event).await?;
                plan.tell(listeners.operators_for(Some(signer)), notice, seq);
            }
            Topic::Answer if purchase.verdict() != Verdict::Ask => {}
            _ => {
                let notice = match topic {
                    Topic::Held => purchase::held(conn, &purchase).await?,
                    Topic::Answer => {
                        plan.withdraw(Topic::Held, purchase::approval_path(&purchase));
                        purchase::answer(&purchase, event)
                    }
                    _ => purchase::outcome(&purchase, event),
                };
                plan.tell(listeners.of_purchase(conn, topic, &purchase).await?, notice, seq);
            }
        }
    }
    Ok(())
}

fn topics_of(event: &Event) -> &'static [Topic] {
    use ReleaseReason::{OperatorReleased, PaymentFailed, WalletUnlinked};
    match event {
        Event::Mandate { .. } => &[Topic::Account],
        Event::Pause | Event::Resume | Event::Revocation { .. } => &[Topic::SharedBudget],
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
