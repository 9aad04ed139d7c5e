//! The rows of `approvals`, whose people are typed by name.

use super::PolicyForm;
use crate::{Approval, Approver, Currency, Policy, PolicyError};

impl PolicyForm {
    /// The approvals, and the row that each is in.
    pub(super) fn approvals(
        &self,
        currency: Currency,
        people: &[Approver],
    ) -> Result<(Vec<usize>, Vec<Approval>), PolicyError> {
        let (mut rows, mut approvals) = (Vec::new(), Vec::new());
        for row in self.rows("approvals") {
            let [above, need, who] =
                ["aboveCents", "need", "approvers"].map(|it| format!("approvals[{row}].{it}"));
            if self.get(&above).is_empty() && self.get(&who).is_empty() {
                continue;
            }
            // A line is one name if anyone has it, since a name may hold a comma.
            let lines =
                self.get(&who).lines().flat_map(|line| match Approver::named(people, line)[..] {
                    [] => line.split([',', ';']).collect(),
                    _ => vec![line],
                });
            let approvers = lines.map(str::trim).filter(|name| !name.is_empty()).map(|name| {
                let problem = match Approver::named(people, name)[..] {
                    [one] if !one.keys.is_empty() => return Ok(one.keys.clone()),
                    [_] => "who has no passkey",
                    [] => "who is not someone whom you share a budget with",
                    _ => "which could mean several people. Write the whole name",
                };
                Err(PolicyError::new(&who, format!("names “{name}”, {problem}")))
            });
            let approvers = approvers.collect::<Result<Vec<_>, _>>()?;
            if approvers.is_empty() {
                return Err(PolicyError::new(&who, "must name someone"));
            }
            rows.push(row);
            approvals.push(Approval {
                above_cents: self.amount(&above, currency)?.unwrap_or(0),
                need: self.count(&need)?.unwrap_or(1),
                approvers,
            });
        }
        Ok((rows, approvals))
    }

    pub(super) fn show_approvals(&mut self, policy: &Policy, people: &[Approver]) {
        for (row, approval) in policy.approvals.iter().enumerate() {
            let entry = |field| format!("approvals[{row}].{field}");
            self.set(&entry("aboveCents"), policy.money(approval.above_cents).decimal());
            self.set(&entry("need"), approval.need);
            self.set(&entry("approvers"), approval.names(people, "me").join("\n"));
        }
    }
}
