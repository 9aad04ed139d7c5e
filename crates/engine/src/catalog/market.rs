//! What an item costs elsewhere.

use super::{Shop, Viewer};
use crate::{Result, intent::words, store::Db};

/// Two listings are the same item when their titles have the same words.
pub fn item_key(title: &str) -> String {
    words(title).into_iter().collect::<Vec<_>>().join(" ")
}

pub fn median(mut prices: Vec<i64>) -> Option<i64> {
    prices.sort_unstable();
    let (low, high) =
        (prices.get(prices.len().checked_sub(1)? / 2)?, prices.get(prices.len() / 2)?);
    Some(low.midpoint(*high))
}

/// One price for each other owner, however many shops they run, and the operator's reference
/// price. Nobody sets their own market.
pub(super) async fn market_median(
    db: &mut Db,
    viewer: &Viewer,
    shop: &Shop,
    item_key: &str,
) -> Result<Option<i64>> {
    if item_key.is_empty() {
        return Ok(None);
    }
    let prices: Vec<(i64,)> = sql!(
        "SELECT MIN(cheapest) FROM (
           SELECT COALESCE(s.account_id, s.slug) AS owner_id,
             (SELECT MIN(l.price_cents) FROM listings l
              WHERE l.seller_slug = s.slug AND l.item_key = $1 AND l.flagged = 0) AS cheapest
           FROM sellers s WHERE (s.visible_to IS NULL OR s.visible_to = $2) AND s.currency = $3
         ) offers WHERE cheapest IS NOT NULL AND owner_id <> $4 GROUP BY owner_id
         UNION ALL
         SELECT price_cents FROM reference_prices WHERE item_key = $1 AND account_id IN ($2, 'market') AND currency = $3",
        item_key,
        viewer.0,
        shop.currency,
        shop.owner_id.as_ref().unwrap_or(&shop.seller.slug),
    )
    .all(db)
    .await?;
    Ok(median(prices.into_iter().map(|(cents,)| cents).collect()))
}
