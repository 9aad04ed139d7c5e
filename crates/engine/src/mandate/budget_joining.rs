//! An operator's invitation to a budget that also opens an account, so that one link does both.

use serde::Serialize;

use super::{BudgetLink, MandateDraft, Mandates, budget_invitation::invite};
use crate::{
    Result,
    identity::{Account, Action, Confirmed, lacks_account},
};

#[derive(Serialize)]
pub struct InviteWithAccounts {
    pub draft: MandateDraft,
    pub names: Vec<String>,
}

impl Action for InviteWithAccounts {
    const NAME: &str = "invite_with_accounts";
}

impl Mandates {
    /// Those of the names for which this account could open one. Only an operator learns of any.
    pub async fn names_without_account(
        &self,
        account: &Account,
        names: &[String],
    ) -> Result<Vec<String>> {
        let (mut conn, mut lacking) = (self.db.read().await?, Vec::new());
        if account.is_server_operator(&mut conn).await? {
            for name in names {
                lacking.extend(lacks_account(&mut conn, name).await?.then(|| name.clone()));
            }
        }
        Ok(lacking)
    }

    /// The link of each name that has no account also lets its person join.
    pub async fn invite_with_accounts(
        &self,
        confirmed: Confirmed<InviteWithAccounts>,
    ) -> Result<Vec<BudgetLink>> {
        let (account, InviteWithAccounts { draft, names }) =
            (confirmed.account(), confirmed.action());
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        account.require_server_operator(tx.conn()).await?;
        let links = invite(&mut tx, account, draft, names).await?;
        for BudgetLink { name, token, .. } in &links {
            if lacks_account(tx.conn(), name).await? {
                tx.let_join(name, token).await?;
            }
        }
        tx.commit().await?;
        Ok(links)
    }
}
