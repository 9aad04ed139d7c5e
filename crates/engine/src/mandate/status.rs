use procura_gate::MandateStatus;
use procura_proof::{
    consent::{REVOCATION_TYP, Revocation},
    record::{Event, ReleaseReason, salted_hash},
};
use serde::Deserialize;

use super::Mandate;
use crate::{
    Account, Engine, Error, Purchase, Result,
    random::salt,
    restore::restored_at,
    store::{Write, require_storable},
};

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
        self.set_status(account, id, change, None).await
    }

    /// A revocation with a reason is also signed, so that it can be shown apart from the log.
    pub(crate) async fn set_status(
        &self,
        account: &Account,
        id: &str,
        change: StatusChange,
        reason: Option<&str>,
    ) -> Result<()> {
        let mut write = self.store.write().await?;
        let mandate = Mandate::owned(write.db(), account, id).await?;
        let jws = match reason.filter(|_| mandate.status != MandateStatus::Revoked) {
            Some(reason) => Some(self.sign_revocation(&mut write, id, reason).await?),
            None => None,
        };
        mandate.change_status(&mut write, change, jws).await?;
        write.commit().await
    }

    async fn sign_revocation(&self, write: &mut Write, id: &str, reason: &str) -> Result<String> {
        require_storable("reason", reason)?;
        let salt = salt().to_string();
        sql!(
            "INSERT INTO revocation_reasons (mandate_id, reason, salt) VALUES ($1, $2, $3)",
            id,
            reason,
            salt
        )
        .run(write.db())
        .await?;
        let (iat, reason_hash) = (write.now.as_second(), salted_hash(&salt, reason));
        let claims = Revocation { v: 1, iat, mandate_id: id.to_owned(), reason_hash };
        self.sign(write, REVOCATION_TYP, &claims).await
    }
}

impl Mandate {
    /// `jws` is the signed form of a revocation, if it has one.
    pub(crate) async fn change_status(
        &self,
        write: &mut Write,
        change: StatusChange,
        jws: Option<String>,
    ) -> Result<()> {
        let (status, event, release) = match change {
            StatusChange::Pause => {
                (MandateStatus::Paused, Event::Pause, Some(ReleaseReason::MandatePaused))
            }
            StatusChange::Resume => (MandateStatus::Active, Event::Resume, None),
            StatusChange::Revoke => (
                MandateStatus::Revoked,
                Event::Revocation { jws },
                Some(ReleaseReason::MandateRevoked),
            ),
        };
        if self.status == status {
            return Ok(());
        }
        if self.status == MandateStatus::Revoked {
            return Err(Error::conflict(
                "This mandate was revoked, which cannot be undone. Write a new one.",
            ));
        }
        if change == StatusChange::Resume && restored_at(write.db()).await?.is_some() {
            return Err(Error::conflict(
                "This server was restored from a backup. Mandates stay paused until the operator has reconciled.",
            ));
        }
        sql!("UPDATE mandates SET status = $2 WHERE id = $1", self.id, status)
            .run(write.db())
            .await?;
        write.log_for(&self.id, 0, event).await?;
        if let Some(reason) = release {
            for mut purchase in Purchase::uncommitted(write.db(), self).await? {
                purchase.release(write, reason).await?;
            }
        }
        Ok(())
    }
}
