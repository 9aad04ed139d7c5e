//! A holder's request for a larger budget. It changes nothing until the giver signs a revision.

use jiff::Timestamp;
use procura_gate::{MAX_AMOUNT_CENTS, MandateStatus, Policy};

use super::{Mandate, MandateDraft, MandateRefusal, Mandates};
use crate::{
    Error, Result,
    amount::Cents,
    db::{Conn, FromRow, Row, Tx},
    id::MandateId,
    identity::Account,
    validate::single_line,
};

const MAX_REASON_CHARS: usize = 200;

#[derive(Clone, Debug)]
pub struct BudgetRequest {
    pub mandate_id: MandateId,
    /// To be added to the amount of each period.
    pub more_cents: Cents,
    pub reason: String,
    pub asked_at: Timestamp,
    pub refused: bool,
}

impl Mandates {
    /// Only a budget's holder can ask, and only one request is open at a time.
    pub async fn ask_for_more(
        &self,
        account: &Account,
        id: &MandateId,
        more_cents: Cents,
        reason: &str,
    ) -> Result<()> {
        let reason = single_line("The reason", reason, 1, MAX_REASON_CHARS)?;
        let mut tx = self.db.begin().await?;
        let now = tx.now;
        let overseen = Mandate::overseen(tx.conn(), account, id, now).await?;
        let budget = &overseen.mandate;
        if budget.holder_id.as_ref() != Some(&account.id) || budget.account_id == account.id {
            return Err(MandateRefusal::NotTheHolder
                .because("Only someone who was given this budget can ask for more."));
        }
        if overseen.is_over(now) {
            return Err(MandateRefusal::MandateRevoked
                .because("This budget has ended or was revoked, so it cannot be raised."));
        }
        let room = MAX_AMOUNT_CENTS - budget.policy().budget.amount_cents;
        if !(1..=room).contains(&more_cents.0) {
            let most = budget.policy().money(room);
            return Err(Error::invalid(
                "The amount",
                format!("must be above 0, and {most} at most"),
            ));
        }
        let ask = "INSERT INTO budget_requests (mandate_id, more_cents, reason, asked_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (mandate_id) DO UPDATE SET more_cents = $2, reason = $3, asked_at = $4, refused = 0
            WHERE budget_requests.refused = 1";
        if sql!(ask, id, more_cents, reason, now).run(tx.conn()).await? == 0 {
            return Err(MandateRefusal::RequestOpen.because(
                "You have asked already. Wait for the answer, or take that request back.",
            ));
        }
        budget.tell_of_request(&mut tx, more_cents, &reason).await?;
        budget.mark_both_changed(&mut tx);
        tx.commit().await
    }

    /// The giver refuses the open request, or the holder takes it back.
    pub async fn close_request(&self, account: &Account, id: &MandateId) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let budget = Mandate::load(tx.conn(), id).await?;
        let close = if budget.account_id == account.id {
            "UPDATE budget_requests SET refused = 1 WHERE mandate_id = $1 AND refused = 0"
        } else if budget.holder_id.as_ref() == Some(&account.id) {
            "DELETE FROM budget_requests WHERE mandate_id = $1 AND refused = 0"
        } else {
            return Err(Error::NotFound("mandate"));
        };
        if sql!(close, id).run(tx.conn()).await? == 0 {
            return Err(MandateRefusal::RequestClosed
                .because("That request was answered or taken back already."));
        }
        if budget.account_id == account.id {
            budget.tell_of_refusal(&mut tx).await?;
        }
        budget.mark_both_changed(&mut tx);
        tx.commit().await
    }

    /// The budget's latest request, which only its holder and its giver see.
    pub async fn budget_request(
        &self,
        account: &Account,
        budget: &Mandate,
    ) -> Result<Option<BudgetRequest>> {
        if ![&budget.account_id, budget.holder_or_signer()].contains(&&account.id) {
            return Ok(None);
        }
        sql!("SELECT * FROM budget_requests WHERE mandate_id = $1", budget.id)
            .optional(&mut *self.db.read().await?)
            .await
    }

    /// The requests that wait for this account's answer, oldest first.
    pub async fn requests_to(&self, account: &Account, most: u32) -> Result<Vec<BudgetRequest>> {
        let query = "SELECT r.* FROM budget_requests r JOIN mandates m ON m.id = r.mandate_id
            WHERE m.account_id = $1 AND m.status <> $2 AND r.refused = 0 ORDER BY r.asked_at, r.mandate_id LIMIT $3";
        sql!(query, account.id, MandateStatus::Revoked, most).all(&mut *self.db.read().await?).await
    }
}

impl BudgetRequest {
    /// The revision that grants it. The largest purchase follows, if it was the whole budget.
    pub fn granted(&self, budget: &Mandate) -> MandateDraft {
        let mut draft = budget.same_again();
        let Policy { budget: total, per_purchase_max_cents, .. } = &mut draft.policy;
        let raised = total.amount_cents.saturating_add(self.more_cents.0);
        if *per_purchase_max_cents == total.amount_cents {
            *per_purchase_max_cents = raised;
        }
        total.amount_cents = raised;
        // The words name the old amount.
        MandateDraft { words: None, ..draft }
    }
}

impl Mandate {
    /// A revision that raises the budget by any amount answers its request. Returns whether it had one.
    pub(super) async fn settle_request(&self, tx: &mut Tx, revised: &Policy) -> Result<bool> {
        let raised = revised.budget.amount_cents > self.policy().budget.amount_cents;
        Ok(raised && delete_request(tx.conn(), &self.id).await?)
    }

    fn mark_both_changed(&self, tx: &mut Tx) {
        tx.mark_changed(&self.account_id);
        tx.mark_changed(self.holder_or_signer());
    }
}

pub(super) async fn delete_request(conn: &mut Conn, id: &MandateId) -> Result<bool> {
    Ok(sql!("DELETE FROM budget_requests WHERE mandate_id = $1", id).run(conn).await? > 0)
}

impl FromRow for BudgetRequest {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            mandate_id: row.get("mandate_id")?,
            more_cents: row.get("more_cents")?,
            reason: row.get("reason")?,
            asked_at: row.get("asked_at")?,
            refused: row.get("refused")?,
        })
    }
}
