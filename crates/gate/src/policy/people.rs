//! The people in a policy: who may revise it, draw on it and approve under it. Each is known by
//! their passkeys alone, so that no name gets into the log.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Policy, PolicyError};

/// The most mandates in one line of descent, the root included.
pub const MAX_DEPTH: usize = 4;
const MAX_KEYS: usize = 32;
const MAX_APPROVALS: usize = 8;
const MAX_APPROVERS: usize = 20;
const MAX_ID_BYTES: usize = 64;

/// The hash of a passkey's public key, in hex.
pub type KeyId = String;

/// Who must approve a purchase above an amount.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Approval {
    pub above_cents: i64,
    /// How many of the approvers.
    pub need: u32,
    /// The passkeys of each person.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Vec<String>>))]
    pub approvers: Vec<Vec<KeyId>>,
}

impl Policy {
    /// The total above which rule 9 asks.
    pub fn ask_threshold_cents(&self) -> Option<i64> {
        self.approvals.iter().map(|approval| approval.above_cents).chain(self.ask_above_cents).min()
    }

    /// The approval with the highest threshold that this sum is above. With none, the signer approves.
    pub fn approval_for(&self, sum_cents: i64) -> Option<&Approval> {
        self.approvals
            .iter()
            .filter(|it| sum_cents > it.above_cents)
            .max_by_key(|it| it.above_cents)
    }

    /// Whether it names any passkey, as a signer's, a holder's or an approver's.
    pub fn lists_keys(&self) -> bool {
        let has_holder = self.holder.as_ref().is_some_and(|keys| !keys.is_empty());
        has_holder || !self.signers.is_empty() || !self.approvals.is_empty()
    }

    /// The limits alone, without the fields that the server fills in at signing.
    pub fn without_place(&self) -> Self {
        Self { parent: None, holder: None, signers: Vec::new(), ..self.clone() }
    }

    pub(super) fn validate_people(&self) -> Result<(), PolicyError> {
        let require = |holds, field: &str, problem: &str| {
            if holds { Ok(()) } else { Err(PolicyError::new(field, problem)) }
        };
        let is_id = |id: &String| {
            (1..=MAX_ID_BYTES).contains(&id.len())
                && id.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
        };
        require(self.parent.iter().all(is_id), "parent", "must be a mandate's id")?;
        let keys = format!("must hold at most {MAX_KEYS} hashes of passkeys");
        require(are_keys(&self.signers), "signers", &keys)?;
        require(self.holder.iter().all(|it| are_keys(it)), "holder", &keys)?;
        require(
            self.approvals.len() <= MAX_APPROVALS,
            "approvals",
            &format!("may hold {MAX_APPROVALS} amounts at most"),
        )?;
        let mut thresholds = BTreeSet::new();
        for (place, Approval { above_cents, need, approvers }) in self.approvals.iter().enumerate()
        {
            let field = |name| format!("approvals[{place}].{name}");
            self.amount(&field("aboveCents"), Some(*above_cents), 0)?;
            require(thresholds.insert(above_cents), &field("aboveCents"), "is given twice")?;
            let listed = (1..=MAX_APPROVERS).contains(&approvers.len())
                && approvers.iter().all(|it| !it.is_empty() && are_keys(it));
            require(
                listed,
                &field("approvers"),
                &format!("must hold the passkeys of 1 to {MAX_APPROVERS} people"),
            )?;
            // A key under two people would count twice.
            let mut seen = BTreeSet::new();
            require(
                approvers.iter().flatten().all(|key| seen.insert(key)),
                &field("approvers"),
                "names someone twice",
            )?;
            require(
                (1..=approvers.len()).contains(&(*need as usize)),
                &field("need"),
                "must be from 1 to the number of approvers",
            )?;
        }
        Ok(())
    }
}

fn are_keys(keys: &[KeyId]) -> bool {
    let is_hash = |key: &KeyId| {
        key.len() == 64 && key.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    };
    keys.len() <= MAX_KEYS && keys.iter().all(is_hash)
}
