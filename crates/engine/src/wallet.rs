//! The buyer's saved wallet: linked once on the processor's page, with no purchase.

use jiff::{SignedDuration, Timestamp};
use procura_gate::Rail;
use procura_rails::{ReturnUrls, WalletLink, WalletToken};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use crate::{Account, Engine, Error, Result, random::new_id, store::Db, ticket::Ticket};

#[derive(Clone, Debug)]
pub struct Wallet {
    pub label: Option<String>,
    pub linked_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Linking;

impl Ticket for Linking {
    const PURPOSE: &str = "wallet_link";
    const LIFE: SignedDuration = SignedDuration::from_hours(3);
}

impl Engine {
    pub async fn wallet(&self, account: &Account) -> Result<Option<Wallet>> {
        let row = sql!(
            "SELECT label, linked_at FROM wallets WHERE account_id = $1 AND rail = $2",
            account.id,
            Rail::Paypal
        )
        .optional(&mut *self.store.read().await?)
        .await?;
        Ok(row.map(|(label, linked_at)| Wallet { label, linked_at }))
    }

    /// The buyer goes to the link's page next.
    pub async fn begin_wallet_link(&self, account: &Account) -> Result<WalletLink> {
        if self.wallet(account).await?.is_some() {
            return Err(Error::conflict("A PayPal wallet is already saved. Unlink it first."));
        }
        let urls = self.return_urls("/wallet")?;
        let link = self.wallets_on(Rail::Paypal)?.begin_wallet_link(&new_id(), &urls).await?;
        self.issue_ticket(account, &link.setup_id, &Linking).await?;
        Ok(link)
    }

    /// Only the account that began the link can finish it.
    pub async fn finish_wallet_link(&self, account: &Account, setup_id: &str) -> Result<()> {
        let Linking = self
            .redeem_ticket(Some(account), setup_id)
            .await?
            .ok_or_else(|| Error::conflict("That wallet link was already used, or has expired."))?;
        let wallet = self.wallets_on(Rail::Paypal)?.finish_wallet_link(setup_id).await?;
        let mut write = self.store.write().await?;
        sql!(
            "INSERT INTO wallets (account_id, rail, token, label, linked_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (account_id, rail) DO UPDATE SET token = $3, label = $4, linked_at = $5",
            account.id,
            Rail::Paypal,
            wallet.token.expose_secret(),
            wallet.label,
            write.now,
        )
        .run(write.db())
        .await?;
        write.touch(&account.id);
        write.commit().await
    }

    /// Procura forgets the wallet first, so it starts no new charge even if PayPal is down.
    pub async fn unlink_wallet(&self, account: &Account) -> Result<()> {
        let mut write = self.store.write().await?;
        let Some(token) = saved_token(write.db(), &account.id, Rail::Paypal).await? else {
            return Ok(());
        };
        forget(write.db(), &account.id, &token).await?;
        write.touch(&account.id);
        write.commit().await?;
        self.wallets_on(Rail::Paypal)?.unlink_wallet(&token).await.map_err(|cause| {
            Error::Processor(format!(
                "Procura has forgotten the wallet, but PayPal did not confirm ({cause}). Remove it in your PayPal settings too."
            ))
        })
    }

    /// The simulator's name for the account's wallet, by which a fault is kept to one visitor.
    pub async fn simulated_wallet(&self, account: &Account) -> Result<Option<String>> {
        let token = saved_token(&mut *self.store.read().await?, &account.id, Rail::Paypal).await?;
        Ok(token.filter(|_| self.is_simulated()).map(|token| token.expose_secret().to_owned()))
    }

    /// Where the processor sends the buyer back to, under `path`.
    pub(crate) fn return_urls(&self, path: &str) -> Result<ReturnUrls> {
        Ok(ReturnUrls {
            approved: self.url(&format!("{path}/return")).parse()?,
            cancelled: self.url(&format!("{path}/cancel")).parse()?,
        })
    }
}

pub async fn saved_token(db: &mut Db, account_id: &str, rail: Rail) -> Result<Option<WalletToken>> {
    let row: Option<(String,)> =
        sql!("SELECT token FROM wallets WHERE account_id = $1 AND rail = $2", account_id, rail)
            .optional(db)
            .await?;
    Ok(row.map(|(token,)| token.into()))
}

pub async fn forget(db: &mut Db, account_id: &str, token: &WalletToken) -> Result<()> {
    sql!(
        "DELETE FROM wallets WHERE account_id = $1 AND token = $2",
        account_id,
        token.expose_secret()
    )
    .run(db)
    .await?;
    Ok(())
}
