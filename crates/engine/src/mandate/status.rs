use procura_gate::MandateStatus;
use procura_proof::record::{Event, ReleaseReason};
use serde::Deserialize;

use super::Mandate;
use crate::{Account, Engine, Error, Purchase, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StatusChange {
    Pause,
    Resume,
    Revoke,
}

impl Engine {
    /// Takes effect at once. Pausing and revoking also release every hold that is not yet
    /// committed to a charge. Asking for the present status changes nothing.
    pub async fn change_status(
        &self,
        account: &Account,
        id: &str,
        change: StatusChange,
    ) -> Result<()> {
        let (status, event, release) = match change {
            StatusChange::Pause => {
                (MandateStatus::Paused, Event::Pause, Some(ReleaseReason::MandatePaused))
            }
            StatusChange::Resume => (MandateStatus::Active, Event::Resume, None),
            StatusChange::Revoke => {
                (MandateStatus::Revoked, Event::Revocation, Some(ReleaseReason::MandateRevoked))
            }
        };
        let mut write = self.store.write().await?;
        let mandate = Mandate::owned(write.db(), account, id).await?;
        if mandate.status == status {
            return Ok(());
        }
        if mandate.status == MandateStatus::Revoked {
            return Err(Error::conflict(
                "This mandate was revoked, which cannot be undone. Write a new one.",
            ));
        }
        sql!("UPDATE mandates SET status = $2 WHERE id = $1", id, status).run(write.db()).await?;
        write.log_for(id, 0, event).await?;
        if let Some(reason) = release {
            for mut purchase in Purchase::uncommitted(write.db(), &mandate).await? {
                purchase.release(&mut write, reason).await?;
            }
        }
        write.commit().await
    }
}
