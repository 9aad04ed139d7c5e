//! Whose approval a mandate needs for a cart that it asked about. The server and the verifier both
//! count with this.

use procura_gate::{KeyId, Policy};

use crate::record::Decided;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quorum {
    /// How many of the approvers.
    pub need: usize,
    /// The passkeys of each person.
    pub approvers: Vec<Vec<KeyId>>,
}

impl Quorum {
    /// `policy` and `signers` are those of the revision in force. `sum_cents` is what rule 9 compared,
    /// and `buyer` the signers of the cart's own mandate. `None` if the signer approves and has no
    /// passkey.
    pub fn of(policy: &Policy, signers: &[KeyId], sum_cents: i64, buyer: &[KeyId]) -> Option<Self> {
        let Some(approval) = policy.approval_for(sum_cents) else {
            return (!signers.is_empty())
                .then(|| Self { need: 1, approvers: vec![signers.to_vec()] });
        };
        // Nobody approves their own cart for a mandate that someone else signed.
        let is_buyer = |keys: &[KeyId]| keys.iter().any(|key| buyer.contains(key));
        let approvers =
            approval.approvers.iter().filter(|keys| is_buyer(signers) || !is_buyer(keys));
        let (need, mut approvers) = (approval.need as usize, Vec::from_iter(approvers.cloned()));
        // If that leaves too few, the signer stands in for the buyer.
        let lists_signer = approvers.iter().flatten().any(|key| signers.contains(key));
        if approvers.len() < need && !lists_signer && !signers.is_empty() {
            approvers.push(signers.to_vec());
        }
        (!approvers.is_empty()).then(|| Self { need: need.min(approvers.len()), approvers })
    }

    /// The people who have not approved with any of these keys.
    pub fn missing<'a>(&'a self, given: &'a [KeyId]) -> impl Iterator<Item = &'a Vec<KeyId>> {
        self.approvers.iter().filter(|keys| !keys.iter().any(|key| given.contains(key)))
    }

    /// How many more people must approve.
    pub fn short_by(&self, given: &[KeyId]) -> usize {
        self.need.saturating_sub(self.approvers.len() - self.missing(given).count())
    }
}

impl Decided {
    /// The total with what counts together with it, which chooses the approvers.
    pub fn approval_sum_cents(&self) -> i64 {
        self.cart.total_cents.saturating_add(self.facts.usage.unapproved_cents)
    }
}
