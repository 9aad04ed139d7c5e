//! Tracked stock follows the budget's hold: taken with it, and given back when it is released.
//! A demo seller's stock never changes, or one visitor could empty the shelves of all.

use procura_gate::Cart;

use super::Priced;
use crate::{Result, store::Write};

/// The cart was priced before the lock was taken, and another may have been decided since.
pub async fn recount(write: &mut Write, priced: &mut Priced) -> Result<()> {
    for listing in &mut priced.listings {
        let row: Option<(Option<u32>,)> = sql!(
            "SELECT stock FROM listings WHERE seller_slug = $1 AND sku = $2",
            priced.cart.seller.slug,
            listing.sku
        )
        .optional(write.db())
        .await?;
        listing.stock = row.map_or(Some(0), |(stock,)| stock);
    }
    Ok(())
}

/// Rule 2 has passed in this same transaction, so there is enough.
pub async fn take(write: &mut Write, purchase_id: &str, cart: &Cart) -> Result<()> {
    for item in &cart.items {
        let tracked = sql!(
            "UPDATE listings SET stock = stock - $3 WHERE seller_slug = $1 AND sku = $2 AND stock IS NOT NULL
             AND EXISTS (SELECT 1 FROM sellers WHERE slug = $1 AND account_id IS NOT NULL)",
            cart.seller.slug,
            item.sku,
            item.quantity
        )
        .run(write.db())
        .await?;
        if tracked > 0 {
            sql!(
                "INSERT INTO stock_taken (purchase_id, seller_slug, sku, quantity) VALUES ($1, $2, $3, $4)
                 ON CONFLICT DO NOTHING",
                purchase_id,
                cart.seller.slug,
                item.sku,
                cart.units_of(&item.sku)
            )
            .run(write.db())
            .await?;
        }
    }
    Ok(())
}

/// A second call gives nothing.
pub async fn give_back(write: &mut Write, purchase_id: &str) -> Result<()> {
    let taken: Vec<(String, String, i64)> = sql!(
        "DELETE FROM stock_taken WHERE purchase_id = $1 RETURNING seller_slug, sku, quantity",
        purchase_id
    )
    .all(write.db())
    .await?;
    for (slug, sku, quantity) in taken {
        sql!(
            "UPDATE listings SET stock = stock + $3 WHERE seller_slug = $1 AND sku = $2",
            slug,
            sku,
            quantity
        )
        .run(write.db())
        .await?;
    }
    Ok(())
}
