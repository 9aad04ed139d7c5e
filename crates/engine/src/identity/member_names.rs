//! Members' names, for lists that hold several people's purchases.

use std::{collections::HashMap, sync::Arc};

use super::{Account, Identity};
use crate::{Result, id::AccountId};

/// It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct MemberNames(Arc<HashMap<AccountId, String>>);

impl Identity {
    /// Every member's name for the server's operator, and otherwise only the caller's own.
    pub async fn member_names(&self, account: &Account) -> Result<MemberNames> {
        let mut conn = self.db.read().await?;
        let only = (!account.is_server_operator(&mut conn).await?).then_some(&account.id);
        let query =
            "SELECT id, name FROM accounts WHERE name IS NOT NULL AND id = COALESCE($1, id)";
        let names: Vec<(AccountId, String)> = sql!(query, only).all(&mut conn).await?;
        Ok(MemberNames(Arc::new(names.into_iter().collect())))
    }
}

impl MemberNames {
    pub(crate) fn with(mut self, more: Vec<(AccountId, String)>) -> Self {
        Arc::make_mut(&mut self.0).extend(more);
        self
    }

    /// `None` for a guest, who has no name.
    pub fn of(&self, id: &AccountId) -> Option<&str> {
        self.0.get(id).map(String::as_str)
    }
}
