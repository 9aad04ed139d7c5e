//! Removing a passkey. It may have been stolen, so its mandates are paused, and its sessions and
//! notification channels ended.

use serde::Serialize;

use super::Membership;
use crate::{
    Error, Result,
    db::Conn,
    id::MandateId,
    identity::{Account, Action, Confirmed, OwnPasskey, PastConfirmation},
    mandate::{Mandate, PauseReason},
    outbox::Closing,
};

/// Removes a passkey. Another one must confirm it, which proves that the person can still sign in.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RemovePasskey {
    pub passkey_id: String,
}

impl Action for RemovePasskey {
    const NAME: &str = "remove_passkey";

    fn excluded_passkey(&self) -> Option<&str> {
        Some(&self.passkey_id)
    }
}

/// What depends on one passkey.
pub struct PasskeyUses {
    pub passkey: OwnPasskey,
    /// The unrevoked mandates that it signed, or confirmed something for.
    pub mandates: Vec<Mandate>,
    /// How many sessions it opened, counting those whose passkey is unknown.
    pub sessions: u32,
    pub confirmations: Vec<PastConfirmation>,
}

impl Membership {
    pub async fn passkey_uses(&self, account: &Account, id: &str) -> Result<PasskeyUses> {
        let passkey =
            self.identity.passkeys(account).await?.into_iter().find(|passkey| passkey.id == id);
        let passkey = passkey.ok_or(Error::NotFound("passkey"))?;
        let mut conn = self.db.read().await?;
        let (sessions,) = sql!(
            "SELECT COUNT(*) FROM sessions WHERE account_id = $1 AND COALESCE(passkey_id, $2) = $2 AND expires_at >= $3",
            account.id,
            id,
            self.db.now(),
        )
        .one(&mut conn)
        .await?;
        let mandates = widened_by(&mut conn, account, id).await?;
        let confirmations = PastConfirmation::by_passkey(&mut conn, id).await?;
        Ok(PasskeyUses { passkey, mandates, sessions, confirmations })
    }

    /// Deletes the passkey, pauses its mandates and ends its sessions. The current session,
    /// `session_id`, has just used another passkey, so it moves to that one and stays.
    pub async fn remove_passkey(
        &self,
        confirmed: Confirmed<RemovePasskey>,
        session_id: Option<&str>,
    ) -> Result<()> {
        let (account, id) = (confirmed.account(), &confirmed.action().passkey_id);
        self.notifications.read_log().await?;
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        tx.delete_passkey(&account.id, id, (session_id, confirmed.passkey_id())).await?;
        let why =
            "The passkey that added this channel was removed. If you still want it, add it again.";
        tx.close_channels(Closing::AddedBy { passkey_id: id }, why).await?;
        for mandate in widened_by(tx.conn(), account, id).await? {
            self.mandates.pause(&mut tx, &mandate, Some(PauseReason::PasskeyRemoved)).await?;
            // Another passkey, or someone above, can resume it. A thief's token must not wake with it.
            if mandate.depth > 0 || mandate.signer_keys().len() > 1 {
                mandate.revoke_credentials(&mut tx, None).await?;
            }
        }
        tx.commit().await
    }
}

async fn widened_by(conn: &mut Conn, account: &Account, passkey_id: &str) -> Result<Vec<Mandate>> {
    let mut mandates = Mandate::unrevoked(conn, Some(&account.id)).await?;
    let confirmed = sql!(
        "SELECT DISTINCT r.mandate_id FROM confirmations c JOIN log_records r ON r.seq = c.seq
         WHERE c.passkey_id = $1 AND r.mandate_id IS NOT NULL",
        passkey_id
    );
    let confirmed: Vec<(MandateId,)> = confirmed.all(conn).await?;
    mandates.retain(|mandate| {
        mandate.passkey_id().as_deref() == Some(passkey_id)
            || confirmed.iter().any(|(id,)| *id == mandate.id)
    });
    Ok(mandates)
}
