//! Waiting for something to change.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use crate::{Account, Engine, Purchase, PurchaseState, Result};

/// A commit on another server sends no signal here, so waiting also polls.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Gathers a burst of commits into one look at the database.
const SETTLE_TIME: Duration = Duration::from_millis(20);

impl Engine {
    /// A number that rises whenever something on the account's pages changes. An operator's show everyone.
    pub async fn change_count(&self, account: &Account) -> Result<u64> {
        let (changes,) = sql!(
            "SELECT CASE WHEN operator = 1 THEN (SELECT CAST(SUM(changes) AS BIGINT) FROM accounts) ELSE changes END FROM accounts WHERE id = $1",
            account.id
        )
            .one(&mut *self.store.read().await?)
            .await?;
        Ok(changes)
    }

    /// The account's change count, once it differs from `seen` or `patience` has run out.
    pub async fn next_change(
        &self,
        account: &Account,
        seen: Option<u64>,
        patience: Duration,
    ) -> Result<u64> {
        let sees_all = account.is_host(&mut *self.store.read().await?).await?;
        let whose = (!sees_all).then_some(account.id.as_str());
        self.watch(whose, patience, || self.change_count(account), |count| Some(*count) != seen)
            .await
    }

    /// The purchase, once approval and payment are settled or `patience` has run out.
    pub async fn settled(&self, purchase: Purchase, patience: Duration) -> Result<Purchase> {
        if patience.is_zero() || !purchase.state.holds() {
            return Ok(purchase);
        }
        let state = || async {
            let query = sql!("SELECT state FROM purchases WHERE id = $1", purchase.id);
            query.one::<(PurchaseState,)>(&mut *self.store.read().await?).await
        };
        self.watch(Some(&purchase.account_id), patience, state, |(state,)| !state.holds()).await?;
        Purchase::load(&mut *self.store.read().await?, &purchase.id).await
    }

    /// Looks again after each commit that touches the account, or any account if none is named.
    pub(crate) async fn watch<T, F: Future<Output = Result<T>>>(
        &self,
        account_id: Option<&str>,
        patience: Duration,
        look: impl Fn() -> F,
        done: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let deadline = Instant::now() + patience;
        loop {
            let mut commits = self.store.signals().committed.subscribe();
            let found = look().await?;
            if done(&found) || Instant::now() >= deadline {
                return Ok(found);
            }
            let touched = async {
                while let Ok(accounts) = commits.recv().await
                    && account_id.is_some_and(|id| !accounts.contains(id))
                {}
            };
            if timeout_at(deadline.min(Instant::now() + POLL_INTERVAL), touched).await.is_ok() {
                sleep(SETTLE_TIME).await;
            }
        }
    }
}
