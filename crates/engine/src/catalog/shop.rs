//! Shops and products as a buyer sees them.

use procura_gate::{Category, Currency, Seller};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Catalogs, Charges};
use crate::{
    Result,
    db::{Conn, FromRow, Row},
    id::AccountId,
    identity::Account,
};

/// Who is looking at the catalog. A guest's shops and reference prices are visible only to that
/// guest and their agents.
#[derive(Clone, Debug)]
pub struct Viewer(pub(crate) Option<AccountId>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shop {
    pub seller: Seller,
    pub currency: Currency,
    pub charges: Charges,
    /// Its owner has closed it, so buyers do not see it.
    pub closed: bool,
    /// `None` for a shared shop.
    pub(crate) owner_id: Option<AccountId>,
    /// The id that its listings are stored under. Each saved upload replaces it.
    pub(crate) catalog_id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Product {
    pub sku: String,
    pub title: String,
    pub description: String,
    pub category: Category,
    pub price_cents: i64,
    pub currency: Currency,
    /// Null when stock is not tracked.
    pub stock: Option<u32>,
}

impl Catalogs {
    pub async fn shops(&self, viewer: Viewer) -> Result<Vec<Shop>> {
        Shop::visible(&mut *self.db.read().await?, &viewer).await
    }

    pub async fn sellers(&self, viewer: Viewer) -> Result<Vec<Seller>> {
        Ok(self.shops(viewer).await?.into_iter().map(|shop| shop.seller).collect())
    }
}

impl Viewer {
    pub const PUBLIC: Self = Self(None);
}

impl From<&Account> for Viewer {
    fn from(account: &Account) -> Self {
        Self(Some(account.id.clone()))
    }
}

impl Shop {
    pub(crate) async fn visible(conn: &mut Conn, viewer: &Viewer) -> Result<Vec<Self>> {
        sql!(
            "SELECT * FROM sellers WHERE visible_to IS NULL OR visible_to = $1 ORDER BY slug",
            viewer.0
        )
        .all(conn)
        .await
    }

    pub(crate) async fn find(conn: &mut Conn, viewer: &Viewer, slug: &str) -> Result<Option<Self>> {
        sql!(
            "SELECT * FROM sellers WHERE slug = $1 AND (visible_to IS NULL OR visible_to = $2)",
            slug,
            viewer.0
        )
        .optional(conn)
        .await
    }
}

impl FromRow for Shop {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            seller: Seller { slug: row.get("slug")?, name: row.get("name")? },
            currency: row.get("currency")?,
            charges: row.get("charges")?,
            closed: row.get("closed")?,
            owner_id: row.get("account_id")?,
            catalog_id: row.get("catalog_id")?,
        })
    }
}

impl FromRow for Product {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            sku: row.get("sku")?,
            title: row.get("title")?,
            description: row.get("description")?,
            category: row.get("category")?,
            price_cents: row.get("price_cents")?,
            currency: row.get("currency")?,
            stock: row.get("stock")?,
        })
    }
}
