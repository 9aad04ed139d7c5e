//! One mandate's records so far: their links, running total and status.

use std::collections::HashMap;

use procura_gate::{KeyId, MandateStatus, Policy};

use super::{Check, Checked, Failure, spending::Spending};
use crate::{
    Digest,
    agent_key::AgentKey,
    passkey::PasskeyKey,
    receipt::MandateRef,
    record::{Event, MandateLink},
};

/// Every mandate in the bundle so far. Each has a number, which its purchases refer to.
#[derive(Default)]
pub struct Chains {
    all: Vec<Chain>,
    numbers: HashMap<String, usize>,
}

pub struct Chain {
    pub id: String,
    pub number: usize,
    /// The numbers of the mandates above it that the bundle has, the nearest first.
    pub ancestors: Vec<usize>,
    count: u64,
    last_hash: Option<Digest>,
    total_cents: i64,
    pub status: MandateStatus,
    pub in_force: Option<Box<InForce>>,
    pub spending: Spending,
}

/// The latest revision.
pub struct InForce {
    pub revision: u32,
    pub policy: Policy,
    pub reference: MandateRef,
    pub passkey: Option<PasskeyKey>,
    pub signer_keys: Vec<KeyId>,
    pub holder_keys: Vec<KeyId>,
    pub agent_key: Option<AgentKey>,
}

impl Chains {
    /// The number of the mandate with this id, which is added if it is new.
    pub fn number_of(&mut self, id: &str) -> usize {
        self.numbers.get(id).copied().unwrap_or_else(|| {
            let number = self.all.len();
            self.all.push(Chain::new(id, number));
            self.numbers.insert(id.to_owned(), number);
            number
        })
    }

    pub fn find(&self, id: &str) -> Option<&Chain> {
        self.all.get(*self.numbers.get(id)?)
    }

    pub fn get(&self, number: usize) -> Checked<&Chain> {
        self.all.get(number).ok_or_else(unsigned)
    }

    pub fn get_mut(&mut self, number: usize) -> Checked<&mut Chain> {
        self.all.get_mut(number).ok_or_else(unsigned)
    }
}

fn unsigned() -> Failure {
    Check::MandateSignature.fails("No signed mandate comes before this record.")
}

impl Chain {
    fn new(id: &str, number: usize) -> Self {
        Self {
            id: id.to_owned(),
            number,
            ancestors: Vec::new(),
            count: 0,
            last_hash: None,
            total_cents: 0,
            status: MandateStatus::Active,
            in_force: None,
            spending: Spending::default(),
        }
    }

    pub fn terms(&self) -> Checked<&InForce> {
        self.in_force.as_deref().ok_or_else(unsigned)
    }

    pub fn extend(&mut self, link: &MandateLink, hash: Digest) -> Checked {
        let follows = (link.mandate_seq, link.prev_hash) == (self.count, self.last_hash);
        require!(
            follows,
            LogLink,
            "The record does not follow its mandate's {} others.",
            self.count
        );
        let (before, total) = (link.spent_before_cents, self.total_cents);
        if before != total {
            let policy = &self.terms()?.policy;
            let (before, total) = (policy.money(before), policy.money(total));
            return Err(Check::LogTotals.fails(format!(
                "The running total starts at {before}, and the record before left it at {total}."
            )));
        }
        let adds_up = before.checked_add(link.amount_cents) == Some(link.spent_after_cents);
        require!(
            adds_up,
            LogTotals,
            "The total before and the amount do not make the total after."
        );
        (self.count, self.last_hash) = (self.count + 1, Some(hash));
        self.total_cents = link.spent_after_cents;
        Ok(())
    }

    pub fn change_status(&mut self, event: &Event) -> Checked {
        use MandateStatus::*;
        self.terms()?;
        self.status = match (self.status, event) {
            (Active, Event::Pause) => Paused,
            (Paused, Event::Resume) => Active,
            (Active | Paused, Event::Revocation { .. }) => Revoked,
            (status, event) => {
                let (status, kind) = (status.as_ref(), event.as_ref());
                let detail = format!("A mandate that is {status} can have no {kind}.");
                return Err(Check::MandateStatus.fails(detail));
            }
        };
        Ok(())
    }
}
