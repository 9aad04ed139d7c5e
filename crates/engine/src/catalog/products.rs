//! A seller's catalog for API clients: one page, or all of it as a download. Both are sorted by
//! price and omit flagged listings.

use std::sync::Arc;

use procura_gate::Seller;
use procura_proof::Base64Url;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{CatalogRefusal, Catalogs, Charges, Product, Shop, Viewer};
use crate::{
    Error, Result,
    download::{Download, Progress, Source},
};

const MAX_PAGE: u32 = 500;
const READ_AT_ONCE: u32 = 200;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Catalog {
    pub seller: Seller,
    /// Absent if a cart costs just its listed prices.
    #[serde(default, skip_serializing_if = "Charges::is_none")]
    pub charges: Charges,
    pub products: Vec<Product>,
    /// The `after` of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// The price and SKU of the last product read. The default is before the first.
#[derive(Default, Serialize, Deserialize)]
struct Cursor(i64, String);

struct Whole {
    catalogs: Arc<Catalogs>,
    shop: Shop,
    after: Option<Cursor>,
}

impl Catalogs {
    /// One page of a shop's catalog. `after` is the previous page's `next`.
    pub async fn catalog_page(
        &self,
        viewer: Viewer,
        slug: &str,
        after: Option<&str>,
        limit: Option<u32>,
    ) -> Result<Catalog> {
        let limit = limit.unwrap_or(MAX_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(Error::invalid("limit", format!("must be from 1 to {MAX_PAGE}")));
        }
        let after = after.map(Cursor::parse).transpose()?.unwrap_or_default();
        let shop = self.shop(&viewer, slug).await?;
        let (products, next) = self.products(&shop, &after, limit).await?;
        let next = next.map(|next| serde_json::to_vec(&next)).transpose()?;
        let next = next.map(|json| Base64Url(json).to_string());
        Ok(Catalog { seller: shop.seller, charges: shop.charges, products, next })
    }

    /// A whole [`Catalog`], as JSON. It fails if an upload replaces the catalog meanwhile.
    pub async fn catalog_json(self: &Arc<Self>, viewer: Viewer, slug: &str) -> Result<Download> {
        let shop = self.shop(&viewer, slug).await?;
        let mut opening = format!(r#"{{"seller":{},"#, serde_json::to_string(&shop.seller)?);
        if !shop.charges.is_none() {
            opening += &format!(r#""charges":{},"#, serde_json::to_string(&shop.charges)?);
        }
        opening += r#""products":["#;
        Download::start(opening.into(), Whole { catalogs: self.clone(), shop, after: None }).await
    }

    async fn shop(&self, viewer: &Viewer, slug: &str) -> Result<Shop> {
        let shop = Shop::find(&mut *self.db.read().await?, viewer, slug).await?;
        shop.ok_or(Error::NotFound("seller"))
    }

    /// Up to `limit` products after the cursor, and the next cursor if there are more.
    async fn products(
        &self,
        shop: &Shop,
        Cursor(price_cents, sku): &Cursor,
        limit: u32,
    ) -> Result<(Vec<Product>, Option<Cursor>)> {
        let _permit = self.db.scan_permit().await?;
        let mut conn = self.db.read().await?;
        let mut products: Vec<Product> = sql!(
            "SELECT sku, title, description, category, price_cents, stock, $2 AS currency FROM listings
             WHERE catalog_id = $1 AND flagged = 0 AND (price_cents, sku) > ($3, $4)
             ORDER BY price_cents, sku LIMIT $5",
            shop.catalog_id, shop.currency, price_cents, sku, limit + 1,
        )
        .all(&mut conn)
        .await?;
        // Checked after the read, because the sweeper starts deleting a catalog once it is
        // replaced.
        let (in_use,): (String,) =
            sql!("SELECT catalog_id FROM sellers WHERE slug = $1", shop.seller.slug)
                .one(&mut conn)
                .await?;
        if in_use != shop.catalog_id {
            return Err(CatalogRefusal::CatalogReplaced
                .because("The seller has just replaced this catalog. Ask again."));
        }
        let more = products.len() > limit as usize;
        products.truncate(limit as usize);
        let last = products.last().filter(|_| more);
        let next = last.map(|last| Cursor(last.price_cents, last.sku.clone()));
        Ok((products, next))
    }
}

impl Cursor {
    fn parse(text: &str) -> Result<Self> {
        let json = text.parse::<Base64Url>().ok();
        let cursor = json.and_then(|json| serde_json::from_slice(&json.0).ok());
        cursor.ok_or_else(|| Error::invalid("after", "must be the `next` of an earlier page"))
    }
}

impl Source for Whole {
    async fn write_more(&mut self, json: &mut Vec<u8>) -> Result<Progress> {
        let (mut is_first, after) = (self.after.is_none(), self.after.take().unwrap_or_default());
        let (products, next) = self.catalogs.products(&self.shop, &after, READ_AT_ONCE).await?;
        for product in products {
            if !std::mem::take(&mut is_first) {
                json.push(b',');
            }
            serde_json::to_writer(&mut *json, &product)?;
        }
        self.after = next;
        if self.after.is_some() {
            return Ok(Progress::More);
        }
        json.extend(b"]}");
        Ok(Progress::Done)
    }
}
