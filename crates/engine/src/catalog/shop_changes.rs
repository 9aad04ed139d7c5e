//! Renaming, closing and reopening a shop. Its slug never changes, since mandates name it.

use super::{
    Catalogs, Shop,
    own_shop::{owned, require_may_sell, require_room_for_a_shop},
    shop_aliases::MAX_FORMER_NAMES,
    shop_name::{require_distinct, tidy_shop_name},
};
use crate::{
    Error, Result,
    db::Conn,
    identity::{Account, NOBODY},
};

impl Catalogs {
    /// Earlier purchases and receipts keep the old name.
    pub async fn rename_shop(&self, account: &Account, slug: &str, name: &str) -> Result<String> {
        let name = tidy_shop_name(name)?;
        let mut tx = self.db.begin().await?;
        let old = owned(tx.conn(), account, slug).await?.seller.name;
        require_distinct(&name, &other_shops(tx.conn(), account, slug).await?)?;
        let keep = "INSERT INTO former_shop_names (seller_slug, name) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        sql!(keep, slug, old).run(tx.conn()).await?;
        let others = sql!(
            "SELECT COUNT(*) FROM former_shop_names WHERE seller_slug = $1 AND name <> $2",
            slug,
            name
        );
        if others.one::<(u32,)>(tx.conn()).await?.0 > MAX_FORMER_NAMES {
            let problem = format!(
                "has changed {MAX_FORMER_NAMES} times, and can now only go back to an earlier one"
            );
            return Err(Error::invalid("The shop's name", problem));
        }
        sql!("UPDATE sellers SET name = $2 WHERE slug = $1", slug, name).run(tx.conn()).await?;
        tx.commit().await?;
        Ok(name)
    }

    /// Hides the shop from buyers. Its listings stay, and its orders and payouts go on.
    pub async fn close_shop(&self, account: &Account, slug: &str) -> Result<()> {
        let mut tx = self.db.begin().await?;
        owned(tx.conn(), account, slug).await?;
        let close = "UPDATE sellers SET closed = 1, visible_to = $2 WHERE slug = $1";
        sql!(close, slug, NOBODY).run(tx.conn()).await?;
        tx.commit().await
    }

    pub async fn reopen_shop(&self, account: &Account, slug: &str) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let shop = owned(tx.conn(), account, slug).await?;
        if !shop.closed {
            return Ok(());
        }
        require_may_sell(&account.profile(tx.conn()).await?)?;
        let others = other_shops(tx.conn(), account, slug).await?;
        require_room_for_a_shop(account, &others)?;
        require_distinct(&shop.seller.name, &others)?;
        sql!(
            "UPDATE sellers SET closed = 0, visible_to = (SELECT id FROM accounts WHERE id = $2 AND guest = 1) WHERE slug = $1",
            slug,
            account.id
        )
        .run(tx.conn())
        .await?;
        tx.commit().await
    }
}

async fn other_shops(conn: &mut Conn, account: &Account, slug: &str) -> Result<Vec<Shop>> {
    let mut shops = Shop::visible(conn, &account.into()).await?;
    shops.retain(|shop| shop.seller.slug != slug);
    Ok(shops)
}
