//! What a mandate has met before: the sellers that it has paid, and the listings of unknown kind
//! that were approved under it.

use procura_gate::{Cart, Facts, Policy};
use procura_proof::{audit::spending::listing_key, record::Decided};

use crate::{
    Result,
    db::{Batch, Conn},
    id::MandateId,
};

/// Sets `seller_is_new` and each `approved_before`. It reads nothing unless the policy needs it.
pub async fn mark_familiar(
    conn: &mut Conn,
    id: &MandateId,
    policy: &Policy,
    cart: &Cart,
    facts: &mut Facts,
) -> Result<()> {
    facts.seller_is_new = policy.merchants.ask_when_new && {
        let paid = concat!(
            "SELECT p.seq FROM ",
            own_and_beneath!(
                "seq",
                "mandate_id = $1 AND seller_slug = $2 AND state IN ('paid', 'refunded')"
            ),
            "LIMIT 1"
        );
        sql!(paid, id, cart.seller.slug).optional::<(i64,)>(conn).await?.is_none()
    };
    let mut unplaced = Vec::new();
    for listing in &mut facts.listings {
        listing.approved_before = false;
        let item = cart.items.iter().find(|item| item.sku == listing.sku);
        if let Some(item) = item.filter(|_| listing.unplaced && policy.denies_goods()) {
            unplaced.push((listing_key(cart, item), listing));
        }
    }
    let batch = Batch::of(&unplaced, |(key, _)| cells! { mandate_id: id, listing_key: key });
    let query = "SELECT a.mandate_id, b.place FROM batch b
        JOIN approved_listings a ON a.mandate_id = b.mandate_id AND a.listing_key = b.listing_key";
    for (found, (_, listing)) in
        batch.find::<(String,)>(conn, query).await?.into_iter().zip(unplaced)
    {
        listing.approved_before = found.is_some();
    }
    Ok(())
}

pub async fn remember_approved(conn: &mut Conn, id: &MandateId, decided: &Decided) -> Result<()> {
    let batch =
        Batch::of(decided.unplaced_listings(), |key| cells! { mandate_id: id, listing_key: key });
    batch.upsert(conn, "approved_listings", "ON CONFLICT DO NOTHING").await
}
