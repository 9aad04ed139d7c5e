//! The forgeries that need a mandate which draws on a budget.

use procura_gate::Verdict;
use procura_proof::record::{Event, PayWith, Record};

use crate::{
    Bookkeeper,
    Unforgeable::Needs,
    edits::{Edited, purchase_of},
};

/// Ends the log with a cart that only a budget above blocked, as if no budget had been asked.
pub fn pass_parent(records: &mut Vec<Record>) -> Edited {
    let blocked = records.iter().enumerate().find_map(|(place, record)| match &record.event {
        Event::Decision(it) if it.verdict == Verdict::Block && it.own_verdict() != it.verdict => {
            Some((place, record.clone(), it.purchase_id.clone()))
        }
        _ => None,
    });
    let (place, decision, id) = blocked.ok_or(Needs("a cart that only a budget above blocked"))?;
    records.truncate(place);
    records.retain(|record| purchase_of(record) != Some(&id));
    records.push(decision);
    Bookkeeper::restate_all(records);
    Ok(())
}

/// Ends the log with one person's real approval, passed off as all that the cart needed.
pub fn wrong_approver(records: &mut Vec<Record>) -> Edited {
    let forged = records.iter().enumerate().find_map(|(place, record)| {
        let Event::PartialApproval { purchase_id, public_key: key @ Some(_), assertion } =
            record.event.clone()
        else {
            return None;
        };
        let cart_hash = records.iter().find_map(|it| match &it.event {
            Event::Decision(it) if it.purchase_id == purchase_id => Some(it.cart_hash),
            _ => None,
        })?;
        let event = Event::Approval {
            purchase_id,
            cart_hash,
            pay_with: PayWith::SavedWallet,
            assertion,
            covers_pay_with: true,
            public_key: key,
        };
        Some((place, Record { event, ..record.clone() }.versioned()))
    });
    let (place, approval) = forged.ok_or(Needs("a cart that needed the passkeys of two people"))?;
    records.truncate(place);
    records.push(approval);
    Ok(())
}
