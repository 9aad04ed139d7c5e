//! Prices that the operator imports, so that an item with one seller still has a market.

use std::collections::BTreeMap;

use procura_catalog::Listing;
use procura_gate::{Currency, Money};

use crate::{
    Account, Browse, Engine, Paged, Result,
    catalog::{Shelf, item_key, median},
    store::{Batch, Db, FromRow, Row, Write},
};

const REFERENCE_PRICES: Shelf = Shelf {
    columns: "*",
    rows: "reference_prices WHERE account_id = $1",
    words: "(' ' || item_key)",
    order: "currency, item_key",
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReferencePrice {
    pub title: String,
    pub price: Money,
    item_key: String,
}

impl Engine {
    pub async fn reference_prices(
        &self,
        account: &Account,
        browse: &Browse,
    ) -> Result<Paged<ReferencePrice>> {
        let mut db = self.store.read().await?;
        let holder = holder(&mut db, account).await?;
        REFERENCE_PRICES.page(&mut db, &holder, browse).await
    }

    pub async fn clear_reference_prices(&self, account: &Account) -> Result<()> {
        let mut write = self.store.write().await?;
        let holder = holder(write.db(), account).await?;
        sql!("DELETE FROM reference_prices WHERE account_id = $1", holder).run(write.db()).await?;
        write.commit().await
    }
}

/// A demo visitor's prices count for that visitor alone, and an operator's for every member.
async fn holder(db: &mut Db, account: &Account) -> Result<String> {
    Ok(account.purview(db).await?.unwrap_or_else(|| "market".to_owned()))
}

impl ReferencePrice {
    /// One price an item: the median of its rows.
    pub(super) fn gather(listings: Vec<Listing>, currency: Currency) -> Vec<Self> {
        let mut items = BTreeMap::new();
        for Listing { title, price_cents, market_price_cents, .. } in listings {
            let (_, prices) = items.entry(item_key(&title)).or_insert((title, Vec::new()));
            prices.push(market_price_cents.unwrap_or(price_cents));
        }
        let priced = items.into_iter().filter_map(|(item_key, (title, prices))| {
            Some(Self { title, price: Money::new(median(prices)?, currency), item_key })
        });
        priced.collect()
    }

    pub(super) async fn replace(
        write: &mut Write,
        account: &Account,
        currency: Currency,
        prices: &[Self],
    ) -> Result<()> {
        let holder = holder(write.db(), account).await?;
        sql!(
            "DELETE FROM reference_prices WHERE account_id = $1 AND currency = $2",
            holder,
            currency
        )
        .run(write.db())
        .await?;
        Batch::insert_all(write.db(), "reference_prices", prices, |row| {
            cells! {
                account_id: holder,
                currency: currency,
                item_key: row.item_key,
                title: row.title,
                price_cents: row.price.cents,
            }
        })
        .await
    }
}

impl FromRow for ReferencePrice {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            title: row.get("title")?,
            price: Money::new(row.get("price_cents")?, row.get("currency")?),
            item_key: row.get("item_key")?,
        })
    }
}
