//! Turns an order's SKUs into a cart at the catalog's prices.

use procura_gate::{Cart, CartItem, Category, ListingFacts, PaidCall, Rail, Seller};

use super::{Product, Shop, Viewer, market::market_median, select_listings};
use crate::{
    Mandate, Order, Result,
    store::{Db, FromRow, Row},
};

const FLAGGED_TITLE: &str = "A flagged listing";

/// An order at the catalog's prices, with what the gate needs to know of its listings.
#[derive(Clone)]
pub struct Priced {
    pub cart: Cart,
    pub seller_known: bool,
    pub unknown_lines: Vec<u32>,
    pub listings: Vec<ListingFacts>,
    pub paid_call: Option<PaidCall>,
}

impl Priced {
    pub fn rail(&self) -> Rail {
        if self.paid_call.is_some() { Rail::X402 } else { Rail::for_currency(self.cart.currency) }
    }
}

struct Listed {
    product: Product,
    item_key: String,
    flagged: bool,
    likelier_category: Option<Category>,
}

/// What cannot be priced is left out of the cart and reported, for rule 2 to block. A shop that
/// the buyer cannot see is an unknown seller.
pub async fn price(db: &mut Db, mandate: &Mandate, order: &Order) -> Result<Priced> {
    let viewer = Viewer(Some(mandate.account_id.clone()));
    let shop = Shop::find(db, &viewer, &order.seller_slug).await?;
    let seller_known = shop.is_some();
    let currency = mandate.policy().currency;
    let shop = shop.unwrap_or(Shop { seller: Seller::default(), currency, owner_id: None });
    let (mut items, mut unknown_lines, mut listings) =
        (Vec::new(), Vec::new(), Vec::<ListingFacts>::new());
    for (number, line) in (1..).zip(&order.items) {
        let found =
            sql!(select_listings!("WHERE s.slug = $1 AND l.sku = $2"), shop.seller.slug, line.sku)
                .optional(db)
                .await?;
        let Some(Listed { product, item_key, flagged, likelier_category }) = found else {
            unknown_lines.push(number);
            continue;
        };
        let Product { sku, title, category, price_cents, stock, .. } = product;
        if !listings.iter().any(|known| known.sku == sku) {
            listings.push(ListingFacts {
                sku: sku.clone(),
                stock,
                flagged,
                likelier_category,
                market_median_cents: market_median(db, &viewer, &shop, &item_key).await?,
            });
        }
        items.push(CartItem {
            sku,
            // The cart goes back to the agent, and a flagged title is written to steer it.
            title: if flagged { FLAGGED_TITLE.to_owned() } else { title },
            category,
            unit_price_cents: price_cents,
            quantity: line.quantity,
        });
    }
    let total_cents = Cart::sum(&items).unwrap_or(0);
    Ok(Priced {
        cart: Cart { seller: shop.seller, currency: shop.currency, items, total_cents },
        seller_known,
        unknown_lines,
        listings,
        paid_call: None,
    })
}

impl FromRow for Listed {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            product: Product::from_row(row)?,
            item_key: row.get("item_key")?,
            flagged: row.get("flagged")?,
            likelier_category: row.get("likelier_category")?,
        })
    }
}
