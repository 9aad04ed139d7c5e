//! Recomputes the totals, usage and results in a list of records, so that an edited log adds up
//! again.

use std::collections::HashMap;

use procura_gate::{Decision, RULESET_VERSION, Verdict, decide};
use procura_proof::{
    audit::spending::{Hold, Spending},
    record::{Event, Record},
};

#[derive(Default)]
pub struct Bookkeeper {
    mandates: HashMap<String, (i64, Spending)>,
    holds: HashMap<String, Hold>,
}

impl Bookkeeper {
    pub fn restate_all(records: &mut [Record]) {
        let mut books = Self::default();
        records.iter_mut().for_each(|record| books.restate(record));
    }

    /// Rewrites the running total and, in a decision, the usage and the results.
    pub fn restate(&mut self, record: &mut Record) {
        let Some(link) = &mut record.link else { return };
        let (total, spending) = self.mandates.entry(link.mandate_id.clone()).or_default();
        let hold = record.event.purchase_id().and_then(|id| self.holds.get(id)).copied();
        link.amount_cents = match (&mut record.event, hold) {
            (Event::Decision(decided), _) => {
                decided.facts = spending.recount(decided);
                RULESET_VERSION.clone_into(&mut decided.ruleset_version);
                Decision { verdict: decided.verdict, findings: decided.findings } =
                    decide(&decided.policy, &decided.cart, &decided.facts);
                if decided.verdict == Verdict::Block {
                    0
                } else {
                    self.holds.insert(decided.purchase_id.clone(), spending.hold(decided));
                    decided.cart.total_cents
                }
            }
            (Event::Approval { .. }, Some(hold)) => {
                spending.approve(hold);
                0
            }
            (Event::Capture { .. }, Some(hold)) => {
                spending.capture(hold);
                0
            }
            (Event::Release { purchase_id, .. }, Some(hold)) => {
                self.holds.remove(purchase_id);
                spending.release(hold);
                -hold.cents
            }
            (Event::Refund { refunded_cents, .. }, Some(hold)) => {
                spending.refund(hold, *refunded_cents);
                refunded_cents.saturating_neg()
            }
            _ => 0,
        };
        link.spent_before_cents = *total;
        *total = total.saturating_add(link.amount_cents);
        link.spent_after_cents = *total;
        record.v = record.version();
    }
}
