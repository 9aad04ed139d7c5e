//! What a person or an agent may know of the mandates around their own.

use jiff::Timestamp;
use procura_gate::MandateStatus;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Mandate, MandateDraft, Mandates, Overseen, Replaces};
use crate::{
    Result,
    catalog::Paged,
    id::{AccountId, MandateId},
    identity::{Account, MemberNames},
};

const CHILDREN_A_PAGE: usize = 20;

/// What has happened to a budget above a mandate, and so stops it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StoppedAbove {
    Revoked,
    Ended,
    Paused,
}

impl Mandates {
    pub async fn stopped_above(&self, mandate: &Mandate) -> Result<Option<StoppedAbove>> {
        let above = mandate.ancestors(&mut *self.db.read().await?).await?;
        let any = |status| above.iter().any(|it| it.status == status);
        let ended = above.iter().any(|it| it.has_expired(self.db.now()));
        let stops = [
            (any(MandateStatus::Revoked), StoppedAbove::Revoked),
            (ended, StoppedAbove::Ended),
            (any(MandateStatus::Paused), StoppedAbove::Paused),
        ];
        Ok(stops.into_iter().find_map(|(holds, stop)| holds.then_some(stop)))
    }

    /// The budgets under which the account can sign now.
    pub async fn usable_budgets(&self, account: &Account) -> Result<Vec<Mandate>> {
        let (mut conn, now, mut usable) = (self.db.read().await?, self.db.now(), Vec::new());
        for budget in Mandate::held_by(&mut conn, &account.id).await? {
            if !Mandate::overseen(&mut conn, account, &budget.id, now).await?.is_over(now) {
                usable.push(budget);
            }
        }
        usable.sort_by_cached_key(|it| (it.depth, it.agent_name.to_lowercase(), it.id.clone()));
        Ok(usable)
    }

    /// One page (from 0) of the mandates directly under this one whose names hold `text`. They are
    /// sorted by name, with revoked ones last.
    pub async fn find_children(
        &self,
        parent: &Overseen,
        text: &str,
        page: usize,
    ) -> Result<Paged<Mandate>> {
        let (mut conn, text) = (self.db.read().await?, text.trim().to_lowercase());
        let query = "SELECT m.id, m.agent_name, m.status FROM mandates m JOIN mandate_ancestors a ON a.mandate_id = m.id
            WHERE a.ancestor_id = $1 AND m.depth = $2";
        let all: Vec<(MandateId, String, MandateStatus)> =
            sql!(query, parent.mandate.id, parent.mandate.depth + 1).all(&mut conn).await?;
        // SQLite folds the case of ASCII letters only, so names are compared here.
        let keyed = all
            .into_iter()
            .map(|(id, name, status)| (status == MandateStatus::Revoked, name.to_lowercase(), id));
        let mut found = Vec::from_iter(keyed.filter(|(_, name, _)| name.contains(&text)));
        found.sort();
        let offset = page.min(found.len().saturating_sub(1) / CHILDREN_A_PAGE) * CHILDREN_A_PAGE;
        let mut rows = Vec::new();
        for (.., id) in found.iter().skip(offset).take(CHILDREN_A_PAGE) {
            rows.push(Mandate::load(&mut conn, id).await?);
        }
        Ok(Paged { rows, offset: offset as u64, total: found.len() as u64 })
    }

    /// The names that `member_names` gives, with those of everyone beneath the account in a budget,
    /// and of whoever gave it one.
    pub async fn known_names(&self, account: &Account) -> Result<MemberNames> {
        let names = self.identity.member_names(account).await?;
        let query = "WITH own AS (SELECT id FROM mandates WHERE account_id = $1 OR holder_id = $1),
              seen AS (SELECT account_id, holder_id FROM mandates WHERE id IN
                (SELECT id FROM own UNION SELECT mandate_id FROM mandate_ancestors WHERE ancestor_id IN (SELECT id FROM own)))
            SELECT id, name FROM accounts WHERE name IS NOT NULL AND id IN (SELECT account_id FROM seen UNION SELECT holder_id FROM seen)";
        let more: Vec<(AccountId, String)> =
            sql!(query, account.id).all(&mut *self.db.read().await?).await?;
        Ok(names.with(more))
    }

    /// Whether signing it again would list a passkey that its signer, its holder or one of its
    /// approvers has added since.
    pub async fn lacks_new_passkey(&self, account: &Account, mandate: &Mandate) -> bool {
        let keys = |policy: &procura_gate::Policy| {
            let approvers = policy.approvals.iter().flat_map(|it| it.approvers.concat());
            let holder = policy.holder.clone().unwrap_or_default();
            Vec::from_iter(approvers.chain(holder).chain(policy.signers.clone()))
        };
        let listed = [keys(mandate.policy()), mandate.signer_keys()].concat();
        let again = self.policy_to_sign(Some(account), &mandate.same_again()).await;
        again.is_ok_and(|policy| keys(&policy).iter().any(|key| !listed.contains(key)))
    }
}

impl Overseen {
    /// Whether it, or a mandate above it, was revoked or has ended.
    pub fn is_over(&self, now: Timestamp) -> bool {
        [Some(self.mandate.status), self.stopped_above].contains(&Some(MandateStatus::Revoked))
            || self.ended_above
            || self.mandate.has_expired(now)
    }
}

impl Mandate {
    /// A draft of its next revision, with nothing changed.
    pub fn same_again(&self) -> MandateDraft {
        MandateDraft {
            replaces: Some(Replaces { id: self.id.clone(), revision: self.revision() }),
            agent_key: self.agent_key().cloned(),
            ..MandateDraft::new(&self.agent_name, self.policy().clone(), self.current.words.clone())
        }
    }
}
