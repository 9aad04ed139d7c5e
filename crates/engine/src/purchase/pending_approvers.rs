//! The stored list of whom each waiting purchase waits for.

use std::collections::BTreeSet;

use super::{Purchase, approvers::Approvals};
use crate::{
    Result,
    db::{Batch, Conn, Tx},
    id::{AccountId, PurchaseId},
    outbox::{Notice, Topic},
};

impl Purchase {
    pub(crate) async fn pending_approvers(&self, conn: &mut Conn) -> Result<Vec<AccountId>> {
        let query =
            "SELECT account_id FROM pending_approvers WHERE purchase_id = $1 ORDER BY account_id";
        Ok(sql!(query, self.id).all(conn).await?.into_iter().map(|(who,)| who).collect())
    }

    /// Stores whom it waits for, for their lists and notifications. If too few approvers are left,
    /// that includes the signer who can name others.
    pub(super) async fn list_pending_approvers(&self, tx: &mut Tx) -> Result<()> {
        let before = self.clear_pending_approvers(tx).await?;
        let approvals = Approvals::of(tx.conn(), self).await?;
        let stuck = approvals.asking.iter().filter(|it| it.people.len() < it.need);
        let signers = stuck.map(|it| &it.mandate.account_id);
        let people = BTreeSet::from_iter(approvals.awaited().map(|(who, _)| who).chain(signers));
        for who in &people {
            tx.mark_changed(who);
            // Those who are listed first hear of it from the decision's record.
            if !before.is_empty() && !before.contains(who) {
                let title = format!("Approve {} at {}?", self.cart().total(), self.seller_name());
                let body = format!("It now waits for you: {}.", self.items_in_words());
                let path = format!("/approvals/{}", self.id);
                tx.notify(who, &Notice::new(Topic::Held, &title, &body, &path)).await?;
            }
        }
        let rows = Batch::of(people, |who| cells! { purchase_id: self.id, account_id: who });
        rows.insert(tx.conn(), "pending_approvers").await
    }

    /// Returns who they were.
    pub(super) async fn clear_pending_approvers(&self, tx: &mut Tx) -> Result<Vec<AccountId>> {
        let delete = "DELETE FROM pending_approvers WHERE purchase_id = $1 RETURNING account_id";
        let rows: Vec<(AccountId,)> = sql!(delete, self.id).all(tx.conn()).await?;
        rows.iter().for_each(|(who,)| tx.mark_changed(who));
        Ok(rows.into_iter().map(|(who,)| who).collect())
    }

    /// Lists the approvers again of every cart that waits for this person.
    pub(super) async fn relist_awaiting(tx: &mut Tx, approver_id: &AccountId) -> Result<()> {
        let query = "SELECT purchase_id FROM pending_approvers WHERE account_id = $1";
        for (id,) in sql!(query, approver_id).all::<(PurchaseId,)>(tx.conn()).await? {
            Self::load(tx.conn(), &id).await?.list_pending_approvers(tx).await?;
        }
        Ok(())
    }
}
