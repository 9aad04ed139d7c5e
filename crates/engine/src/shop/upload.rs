//! A file is read once, and what was read waits here, so that saving stores what the preview showed.

use jiff::SignedDuration;
use procura_catalog::{Flags, Format, Listing, Reading, Remark};
use procura_gate::{Category, Currency};
use serde::{Deserialize, Serialize};

use super::{
    Indexed, NewShop, ReferencePrice, SHOWN_FLAGGED, catalog_setting, owned, require_payable,
};
use crate::{
    Account, Engine, Error, Result,
    random::new_id,
    store::{Json, Write},
};

const UPLOAD_LIFE: SignedDuration = SignedDuration::from_hours(1);
const SHOWN_LISTINGS: usize = 10;
const SHOWN_REMARKS: usize = 50;

/// What a file is to become.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Destination {
    NewShop(NewShop),
    /// In place of all the listings of the shop with this slug.
    Catalog(String),
    /// In place of all reference prices in this currency.
    ReferencePrices(Currency),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Preview {
    pub id: String,
    pub destination: Destination,
    pub format: Format,
    pub currency: Currency,
    pub listings: Excerpt<Listing>,
    pub problems: Excerpt<Remark>,
    pub skipped: Excerpt<Remark>,
    pub flagged: Excerpt<Listing>,
    /// Listings that neither their category words nor their text could place.
    pub uncategorised: usize,
    pub has_market_prices: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt<T> {
    pub first: Vec<T>,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    /// `None` for reference prices.
    pub shop_slug: Option<String>,
    pub count: usize,
}

impl Engine {
    /// Changes nothing that a buyer sees. It takes the place of the account's earlier upload.
    pub async fn upload(
        &self,
        account: &Account,
        destination: Destination,
        file: Vec<u8>,
    ) -> Result<Preview> {
        let (destination, currency) = self.check_destination(account, destination).await?;
        let setting = catalog_setting(Some(currency), self.now());
        let (preview, listings) = off_runtime(move || {
            let reading = procura_catalog::read(&file, &setting)
                .map_err(|cause| Error::invalid("The file", cause.to_string()))?;
            Ok((Preview::of(destination, &reading), serde_json::to_string(&reading.listings)?))
        })
        .await?;
        let mut write = self.store.write().await?;
        sql!("DELETE FROM uploads WHERE account_id = $1 OR expires_at < $2", account.id, write.now)
            .run(write.db())
            .await?;
        sql!(
            "INSERT INTO uploads (id, account_id, expires_at, preview, listings) VALUES ($1, $2, $3, $4, $5)",
            preview.id,
            account.id,
            write.now.checked_add(UPLOAD_LIFE)?,
            serde_json::to_string(&preview)?,
            listings,
        )
        .run(write.db())
        .await?;
        write.commit().await?;
        Ok(preview)
    }

    pub async fn preview(&self, account: &Account, id: &str) -> Result<Preview> {
        let row: Option<(Json<Preview>,)> = sql!(
            "SELECT preview FROM uploads WHERE id = $1 AND account_id = $2 AND expires_at >= $3",
            id,
            account.id,
            self.now()
        )
        .optional(&mut *self.store.read().await?)
        .await?;
        row.map(|(preview,)| preview.0).ok_or_else(gone)
    }

    /// Saves the rows that had no problem, all in one transaction, and uses the upload up.
    pub async fn save_upload(&self, account: &Account, id: &str) -> Result<Saved> {
        let preview = self.preview(account, id).await?;
        if preview.listings.count == 0 {
            return Err(Error::invalid("The file", "has no listing that can be saved"));
        }
        let (shop_slug, count, write) = match preview.destination {
            Destination::NewShop(shop) => {
                let (mut write, listings) = self.take_upload(account, id, index).await?;
                let slug = shop.open(&mut write, account).await?;
                Indexed::insert(&mut write, &slug, &listings).await?;
                (Some(slug), listings.len(), write)
            }
            Destination::Catalog(slug) => {
                let (mut write, listings) = self.take_upload(account, id, index).await?;
                Indexed::replace(&mut write, &slug, &listings).await?;
                (Some(slug), listings.len(), write)
            }
            Destination::ReferencePrices(currency) => {
                let gather = move |listings| ReferencePrice::gather(listings, currency);
                let (mut write, prices) = self.take_upload(account, id, gather).await?;
                ReferencePrice::replace(&mut write, account, currency, &prices).await?;
                (None, prices.len(), write)
            }
        };
        write.commit().await?;
        Ok(Saved { shop_slug, count })
    }

    async fn check_destination(
        &self,
        account: &Account,
        destination: Destination,
    ) -> Result<(Destination, Currency)> {
        let mut db = self.store.read().await?;
        let currency = match &destination {
            Destination::NewShop(shop) => {
                let checked = shop.checked(&mut db, account).await?;
                return Ok((Destination::NewShop(checked), shop.currency));
            }
            Destination::Catalog(slug) => owned(&mut db, account, slug).await?.currency,
            Destination::ReferencePrices(currency) => {
                account.purview(&mut db).await?;
                require_payable(*currency)?;
                *currency
            }
        };
        Ok((destination, currency))
    }

    /// Prepares the rows first, since every purchase waits while the transaction is open. Of two
    /// saves at once, only one deletes the upload.
    async fn take_upload<T: Send + 'static>(
        &self,
        account: &Account,
        id: &str,
        prepare: impl FnOnce(Vec<Listing>) -> T + Send + 'static,
    ) -> Result<(Write, T)> {
        let (json,): (String,) =
            sql!("SELECT listings FROM uploads WHERE id = $1 AND account_id = $2", id, account.id)
                .optional(&mut *self.store.read().await?)
                .await?
                .ok_or_else(gone)?;
        let prepared = off_runtime(move || Ok(prepare(serde_json::from_str(&json)?))).await?;
        let mut write = self.store.write().await?;
        if sql!("DELETE FROM uploads WHERE id = $1", id).run(write.db()).await? == 0 {
            return Err(gone());
        }
        Ok((write, prepared))
    }
}

impl Preview {
    fn of(destination: Destination, reading: &Reading) -> Self {
        let listings = &reading.listings;
        let flagged = listings.iter().filter(|it| it.flags != Flags::default());
        Self {
            flagged: Excerpt {
                count: flagged.clone().count(),
                first: flagged.take(SHOWN_FLAGGED).cloned().collect(),
            },
            id: new_id(),
            destination,
            format: reading.format,
            currency: reading.currency,
            listings: Excerpt::of(listings, SHOWN_LISTINGS),
            problems: Excerpt::of(&reading.problems, SHOWN_REMARKS),
            skipped: Excerpt::of(&reading.skipped, SHOWN_REMARKS),
            uncategorised: listings.iter().filter(|it| it.category == Category::Other).count(),
            has_market_prices: listings.iter().any(|it| it.market_price_cents.is_some()),
        }
    }
}

impl<T: Clone> Excerpt<T> {
    fn of(all: &[T], shown: usize) -> Self {
        Self { first: all.iter().take(shown).cloned().collect(), count: all.len() }
    }
}

fn index(listings: Vec<Listing>) -> Vec<Indexed> {
    listings.into_iter().map(Indexed::new).collect()
}

fn gone() -> Error {
    Error::conflict(
        "This upload was already saved, was replaced by a newer one, or is over an hour old.",
    )
}

/// A large file takes long enough to stall other requests.
async fn off_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
