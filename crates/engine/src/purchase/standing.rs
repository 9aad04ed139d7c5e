//! What may have changed since a cart's mandate was read, in one query: every other writer waits
//! while it runs.

use procura_gate::{MandateStatus, Rail};

use crate::{
    Mandate, Result,
    store::{Db, FromRow, Row},
};

pub(super) struct Standing {
    /// The purchase that already has this idempotency key.
    pub earlier_id: Option<String>,
    pub wallet_linked: bool,
    agent_name: String,
    status: MandateStatus,
    revision: u32,
    purchase_count: u32,
}

impl Standing {
    pub async fn read(db: &mut Db, mandate: &Mandate, key: &str, rail: Rail) -> Result<Self> {
        sql!(
            "SELECT agent_name, status, revision, purchase_count,
               (SELECT id FROM purchases WHERE mandate_id = $1 AND idempotency_key = $2) AS earlier_id,
               (SELECT COUNT(*) FROM wallets WHERE account_id = m.account_id AND rail = $3) AS wallets
             FROM mandates m WHERE id = $1",
            mandate.id,
            key,
            rail
        )
        .one(db)
        .await
    }

    /// `mandate` as it is now. Its terms are read again only if they were revised.
    pub async fn of(&self, db: &mut Db, mandate: &Mandate) -> Result<Mandate> {
        if self.revision != mandate.current.claims.terms.revision {
            return Mandate::load(db, &mandate.id).await;
        }
        Ok(Mandate {
            agent_name: self.agent_name.clone(),
            status: self.status,
            purchase_count: self.purchase_count,
            ..mandate.clone()
        })
    }
}

impl FromRow for Standing {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            earlier_id: row.get("earlier_id")?,
            wallet_linked: row.get("wallets")?,
            agent_name: row.get("agent_name")?,
            status: row.get("status")?,
            revision: row.get("revision")?,
            purchase_count: row.get("purchase_count")?,
        })
    }
}
