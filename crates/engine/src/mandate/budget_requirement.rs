//! An operator's rule that every member's mandate draws on a budget. While it is on, only an
//! operator has a topmost mandate in force.

use serde::Serialize;

use super::{Mandate, MandateRefusal, Mandates, PauseReason, stored::select_mandates};
use crate::{
    Result,
    db::{Conn, Tx},
    id::AccountId,
    identity::{Account, Action, Confirmed, MemberStatus, Profile},
};

/// Lets every member sign topmost mandates again. Those that were paused stay so until resumed.
#[derive(Serialize)]
pub struct StopRequiringBudgets {}

impl Action for StopRequiringBudgets {
    const NAME: &str = "stop_requiring_budgets";
}

impl Mandates {
    /// `None` until an operator has answered, which counts as no.
    pub async fn budgets_required(&self) -> Result<Option<bool>> {
        required(&mut *self.db.read().await?).await
    }

    /// If the account may sign only under a budget, the names of the operators, whom it can ask for one.
    pub async fn must_draw_on_budget(&self, account: &Account) -> Result<Option<String>> {
        let mut conn = self.db.read().await?;
        if may_sign_topmost(&mut conn, &account.id).await? {
            return Ok(None);
        }
        operators(&mut conn).await.map(Some)
    }

    /// Turns the rule on, and returns how many mandates that paused. It only narrows.
    pub async fn require_budgets(&self, account: &Account) -> Result<usize> {
        let mut tx = self.db.begin().await?;
        account.require_server_operator(tx.conn()).await?;
        self.set_requirement(tx, true).await
    }

    pub async fn stop_requiring_budgets(
        &self,
        confirmed: Confirmed<StopRequiringBudgets>,
    ) -> Result<()> {
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        confirmed.account().require_server_operator(tx.conn()).await?;
        self.set_requirement(tx, false).await.map(drop)
    }

    /// For the command line, which checks no role.
    pub async fn require_budgets_by_command(&self, required: bool) -> Result<usize> {
        let mut tx = self.db.begin().await?;
        if !required {
            tx.log_command(&StopRequiringBudgets {}).await?;
        }
        self.set_requirement(tx, required).await
    }

    async fn set_requirement(&self, mut tx: Tx, required: bool) -> Result<usize> {
        let save = "INSERT INTO budget_requirement (id, required) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET required = $1";
        sql!(save, required).run(tx.conn()).await?;
        let paused = self.enforce_budget_requirement(&mut tx).await?;
        tx.commit().await?;
        Ok(paused)
    }

    /// Pauses the topmost mandates that the rule forbids, and returns how many.
    pub(crate) async fn enforce_budget_requirement(&self, tx: &mut Tx) -> Result<usize> {
        if required(tx.conn()).await? != Some(true) {
            return Ok(0);
        }
        let query = select_mandates!(
            "JOIN accounts a ON a.id = m.account_id
             WHERE m.depth = 0 AND m.status = 'active' AND a.operator = 0 AND a.name_key IS NOT NULL ORDER BY m.created_at, m.id"
        );
        let forbidden: Vec<Mandate> = sql!(query).all(tx.conn()).await?;
        for mandate in &forbidden {
            self.pause(tx, mandate, Some(PauseReason::BudgetRequired)).await?;
        }
        Ok(forbidden.len())
    }
}

pub(super) async fn require_may_sign_topmost(conn: &mut Conn, signer_id: &AccountId) -> Result<()> {
    if may_sign_topmost(conn, signer_id).await? {
        return Ok(());
    }
    let operators = operators(conn).await?;
    Err(MandateRefusal::BudgetRequired.because(format!(
        "On this server every mandate must draw on a budget. If you hold none, ask {operators}."
    )))
}

/// The rule binds members. A guest is their own operator, and the command line's mandates pay nothing.
async fn may_sign_topmost(conn: &mut Conn, id: &AccountId) -> Result<bool> {
    Ok(id.is_local()
        || required(conn).await? != Some(true)
        || Profile::load(conn, id).await?.operator)
}

async fn required(conn: &mut Conn) -> Result<Option<bool>> {
    let row = sql!("SELECT required FROM budget_requirement").optional(conn).await?;
    Ok(row.map(|(required,)| required))
}

async fn operators(conn: &mut Conn) -> Result<String> {
    let query = "SELECT name FROM accounts WHERE operator = 1 AND status = $1 AND name_key IS NOT NULL ORDER BY name_key LIMIT 3";
    let names: Vec<(String,)> = sql!(query, MemberStatus::Active).all(conn).await?;
    let names = Vec::from_iter(names.into_iter().map(|(name,)| name));
    Ok(if names.is_empty() { "the server's operator".to_owned() } else { names.join(" or ") })
}
