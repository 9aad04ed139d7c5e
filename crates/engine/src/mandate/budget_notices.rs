//! What a budget's giver and its holder are told of each other's steps.

use super::{BudgetInvitation, Mandate};
use crate::{
    Result,
    amount::Cents,
    db::Tx,
    id::AccountId,
    identity::Profile,
    outbox::{Notice, Topic},
};

impl BudgetInvitation {
    pub(super) async fn tell_of_acceptance(
        &self,
        tx: &mut Tx,
        invitee_id: &AccountId,
    ) -> Result<()> {
        let title = format!("{} accepted your invitation", name(tx, invitee_id).await?);
        let body = format!("The budget for {} waits for your signature.", self.draft.agent_name);
        tell(tx, &self.giver_id, &title, &body, "/budgets/sign").await
    }
}

impl Mandate {
    /// `answered`: this revision raises it, and its holder had asked for that.
    pub(super) async fn tell_of_signing(&self, tx: &mut Tx, answered: bool) -> Result<()> {
        let Some(holder_id) = self.holder_id.as_ref().filter(|id| **id != self.account_id) else {
            return Ok(());
        };
        let deed = match self.revision() {
            1 => "gave you a budget",
            _ if answered => "raised your budget",
            _ => "changed your budget",
        };
        let title = format!("{} {deed}", name(tx, &self.account_id).await?);
        tell(tx, holder_id, &title, &self.allowance(), &self.page()).await
    }

    pub(super) async fn tell_of_request(
        &self,
        tx: &mut Tx,
        more: Cents,
        reason: &str,
    ) -> Result<()> {
        let holder = name(tx, self.holder_or_signer()).await?;
        let title = format!("{holder} asks for {} more", self.policy().money(more.0));
        let body = format!("“{reason}” {}", self.allowance());
        tell(tx, &self.account_id, &title, &body, &self.page()).await
    }

    pub(super) async fn tell_of_refusal(&self, tx: &mut Tx) -> Result<()> {
        let title = format!("{} refused your request for more", name(tx, &self.account_id).await?);
        tell(tx, self.holder_or_signer(), &title, &self.allowance(), &self.page()).await
    }

    fn allowance(&self) -> String {
        let (policy, budget) = (self.policy(), self.policy().budget);
        let amount = policy.money(budget.amount_cents);
        format!("The budget for {} is {amount} {}.", self.agent_name, budget.period.each())
    }
}

async fn tell(tx: &mut Tx, person: &AccountId, title: &str, body: &str, path: &str) -> Result<()> {
    tx.notify(person, &Notice::new(Topic::SharedBudget, title, body, path)).await
}

async fn name(tx: &mut Tx, id: &AccountId) -> Result<String> {
    Ok(Profile::load(tx.conn(), id).await?.name.unwrap_or_else(|| "A demo visitor".to_owned()))
}
