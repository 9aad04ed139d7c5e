//! Sellers and their listings: the only source of prices.

use procura_gate::{Cart, CartItem, Category, Currency, ListingFacts, Seller};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Engine, Error, Order, Result,
    intent::words,
    store::{Db, FromRow, Row},
};

const MAX_QUERY_CHARS: usize = 200;
const MAX_HITS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shop {
    pub seller: Seller,
    pub currency: Currency,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Catalog {
    pub seller: Seller,
    pub products: Vec<Product>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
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

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    pub seller_slug: String,
    pub seller_name: String,
    #[serde(flatten)]
    pub product: Product,
}

/// An order at the catalog's prices, with what the gate needs to know of its listings.
pub(crate) struct Priced {
    pub cart: Cart,
    pub seller_known: bool,
    pub unknown_lines: Vec<u32>,
    pub listings: Vec<ListingFacts>,
}

struct Listing {
    hit: SearchHit,
    item_key: String,
    flagged: bool,
    likelier_category: Option<Category>,
}

macro_rules! select_listings {
    ($rest:literal) => {
        concat!("SELECT l.*, s.name, s.currency FROM listings l JOIN sellers s ON s.slug = l.seller_slug ", $rest)
    };
}

impl Engine {
    pub async fn shops(&self) -> Result<Vec<Shop>> {
        sql!("SELECT slug, name, currency FROM sellers ORDER BY slug")
            .all(&mut *self.store.read().await?)
            .await
    }

    pub async fn sellers(&self) -> Result<Vec<Seller>> {
        Ok(self.shops().await?.into_iter().map(|shop| shop.seller).collect())
    }

    /// Leaves out flagged listings.
    pub async fn catalog(&self, slug: &str) -> Result<Catalog> {
        let mut db = self.store.read().await?;
        let shop = Shop::find(&mut db, slug).await?.ok_or(Error::NotFound("seller"))?;
        let listings: Vec<Listing> = sql!(
            select_listings!("WHERE s.slug = $1 AND l.flagged = 0 ORDER BY l.price_cents, l.sku"),
            slug
        )
        .all(&mut db)
        .await?;
        Ok(Catalog {
            seller: shop.seller,
            products: listings.into_iter().map(|l| l.hit.product).collect(),
        })
    }

    /// Listings of all sellers, ranked by how many of the words they match and then by price.
    pub async fn search_catalog(&self, query: &str) -> Result<Vec<SearchHit>> {
        if query.chars().count() > MAX_QUERY_CHARS {
            return Err(Error::invalid(
                "q",
                format!("must be at most {MAX_QUERY_CHARS} characters"),
            ));
        }
        let wanted = words(query);
        let listings: Vec<Listing> = sql!(select_listings!("WHERE l.flagged = 0"))
            .all(&mut *self.store.read().await?)
            .await?;
        let mut ranked: Vec<_> = listings
            .into_iter()
            .map(|Listing { hit, .. }| {
                let named = words(&format!(
                    "{} {} {}",
                    hit.product.title,
                    hit.product.sku,
                    hit.product.category.label()
                ));
                (std::cmp::Reverse(named.intersection(&wanted).count()), hit)
            })
            .filter(|(fit, _)| fit.0 > 0 || wanted.is_empty())
            .collect();
        ranked.sort_by_key(|(fit, hit)| (*fit, hit.product.price_cents));
        Ok(ranked.into_iter().take(MAX_HITS).map(|(_, hit)| hit).collect())
    }
}

/// What cannot be priced is left out of the cart and reported, for rule 2 to block.
pub(crate) async fn price(
    db: &mut Db,
    order: &Order,
    fallback_currency: Currency,
) -> Result<Priced> {
    let shop = Shop::find(db, &order.seller_slug).await?;
    let seller_known = shop.is_some();
    let Shop { seller, currency } =
        shop.unwrap_or(Shop { seller: Seller::default(), currency: fallback_currency });
    let (mut items, mut unknown_lines, mut listings) =
        (Vec::new(), Vec::new(), Vec::<ListingFacts>::new());
    for (number, line) in (1..).zip(&order.items) {
        let found: Option<Listing> =
            sql!(select_listings!("WHERE s.slug = $1 AND l.sku = $2"), seller.slug, line.sku)
                .optional(db)
                .await?;
        let Some(listing) = found else {
            unknown_lines.push(number);
            continue;
        };
        if !listings.iter().any(|known| known.sku == line.sku) {
            listings.push(listing.facts(db).await?);
        }
        let Product { sku, title, category, price_cents, .. } = listing.hit.product;
        items.push(CartItem {
            sku,
            title,
            category,
            unit_price_cents: price_cents,
            quantity: line.quantity,
        });
    }
    let total_cents = Cart::sum(&items).unwrap_or(0);
    Ok(Priced {
        cart: Cart { seller, currency, items, total_cents },
        seller_known,
        unknown_lines,
        listings,
    })
}

/// Two listings are the same item when their titles have the same words.
pub(crate) fn item_key(title: &str) -> String {
    words(title).into_iter().collect::<Vec<_>>().join(" ")
}

impl Listing {
    async fn facts(&self, db: &mut Db) -> Result<ListingFacts> {
        let product = &self.hit.product;
        // One price a seller, and never the seller's own, so that nobody sets their own market.
        let others: Vec<(i64,)> = sql!(
            "SELECT MIN(l.price_cents) FROM listings l JOIN sellers s ON s.slug = l.seller_slug
             WHERE l.item_key = $1 AND s.slug <> $2 AND s.currency = $3 AND l.flagged = 0
             GROUP BY s.slug ORDER BY 1",
            self.item_key,
            self.hit.seller_slug,
            product.currency,
        )
        .all(db)
        .await?;
        let middle =
            others.get(others.len().saturating_sub(1) / 2).zip(others.get(others.len() / 2));
        Ok(ListingFacts {
            sku: product.sku.clone(),
            stock: product.stock,
            flagged: self.flagged,
            likelier_category: self.likelier_category,
            market_median_cents: middle.map(|(low, high)| low.0.midpoint(high.0)),
        })
    }
}

impl Shop {
    async fn find(db: &mut Db, slug: &str) -> Result<Option<Self>> {
        sql!("SELECT slug, name, currency FROM sellers WHERE slug = $1", slug).optional(db).await
    }
}

impl FromRow for Shop {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            seller: Seller { slug: row.get("slug")?, name: row.get("name")? },
            currency: row.get("currency")?,
        })
    }
}

impl FromRow for Listing {
    fn from_row(row: &Row) -> Result<Self> {
        let product = Product {
            sku: row.get("sku")?,
            title: row.get("title")?,
            description: row.get("description")?,
            category: row.get("category")?,
            price_cents: row.get("price_cents")?,
            currency: row.get("currency")?,
            stock: row.get("stock")?,
        };
        Ok(Self {
            hit: SearchHit {
                seller_slug: row.get("seller_slug")?,
                seller_name: row.get("name")?,
                product,
            },
            item_key: row.get("item_key")?,
            flagged: row.get("flagged")?,
            likelier_category: row.get("likelier_category")?,
        })
    }
}
