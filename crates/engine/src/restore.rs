//! Backups, and the caution that follows a restore. A restored server has forgotten the spending,
//! the revocations and the payouts since its backup.

use std::path::Path;

use jiff::Timestamp;

use crate::{Account, AuditLog, Engine, Error, Mandate, Result, StatusChange, store::Db};

impl AuditLog {
    /// A consistent copy of a SQLite database, which may be in use.
    pub async fn copy_sqlite_to(&self, file: &Path) -> Result<()> {
        let file = file.to_str().ok_or_else(|| Error::invalid("--out", "must be a UTF-8 path"))?;
        sql!("VACUUM INTO $1", file).run(&mut *self.store.read().await?).await.map(drop)
    }

    /// Pauses every active mandate, signs every browser out, and gives the number of mandates.
    pub async fn mark_restored(&self) -> Result<usize> {
        let mut write = self.store.write().await?;
        let active: Vec<(String,)> =
            sql!("SELECT id FROM mandates WHERE status = 'active'").all(write.db()).await?;
        for (id,) in &active {
            Mandate::load(write.db(), id)
                .await?
                .change_status(&mut write, StatusChange::Pause, None)
                .await?;
        }
        for forgotten in ["DELETE FROM sessions", "DELETE FROM tickets", "DELETE FROM restores"] {
            sql!(forgotten).run(write.db()).await?;
        }
        sql!("INSERT INTO restores (id, restored_at) VALUES (1, $1)", write.now)
            .run(write.db())
            .await?;
        write.commit().await?;
        Ok(active.len())
    }

    /// Mandates stay paused: only their owners know which of them they had revoked.
    pub async fn mark_reconciled(&self) -> Result<()> {
        let mut write = self.store.write().await?;
        if sql!("DELETE FROM restores").run(write.db()).await? == 0 {
            return Err(Error::conflict("No restore is waiting to be reconciled."));
        }
        write.commit().await
    }
}

impl Engine {
    /// When the data was restored, if the operator has not reconciled since.
    pub async fn unreconciled_restore(&self) -> Result<Option<Timestamp>> {
        restored_at(&mut *self.store.read().await?).await
    }

    pub async fn confirm_reconciled(&self, account: &Account) -> Result<()> {
        account.require_host(&mut *self.store.read().await?).await?;
        self.audit_log().mark_reconciled().await
    }
}

pub async fn restored_at(db: &mut Db) -> Result<Option<Timestamp>> {
    Ok(sql!("SELECT restored_at FROM restores").optional(db).await?.map(|(at,)| at))
}
