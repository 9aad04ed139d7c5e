//! The passkeys that a mandate lists, which alone can widen it.

use async_trait::async_trait;
use procura_gate::KeyId;

use super::{Mandate, Mandates};
use crate::{
    Result,
    db::Conn,
    id::MandateId,
    identity::{Account, SignedMandate},
};

/// Whether the mandate's owner can still resume it, change it or approve under it in a browser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignerStatus {
    Usable,
    /// Its passkey was restored from a backup, and is not confirmed yet.
    Unconfirmed,
    /// Its passkey was removed.
    Gone,
    /// The command line wrote it, and has no passkey.
    CommandLine,
}

impl Mandates {
    pub async fn signer_status(
        &self,
        account: &Account,
        mandate: &Mandate,
    ) -> Result<SignerStatus> {
        if mandate.account_id.is_local() {
            return Ok(SignerStatus::CommandLine);
        }
        let listed = mandate.signer_keys();
        if listed.is_empty() {
            return Ok(SignerStatus::Usable);
        }
        let passkeys = self.identity.passkeys(account).await?;
        Ok(
            match passkeys
                .iter()
                .filter(|it| listed.contains(&it.key_id))
                .min_by_key(|it| it.unconfirmed)
            {
                Some(passkey) if passkey.unconfirmed => SignerStatus::Unconfirmed,
                Some(_) => SignerStatus::Usable,
                None => SignerStatus::Gone,
            },
        )
    }
}

#[async_trait]
impl SignedMandate for MandateId {
    fn id(&self) -> &MandateId {
        self
    }

    async fn signer_keys(&self, conn: &mut Conn, account: &Account) -> Result<Vec<KeyId>> {
        Ok(Mandate::owned(conn, account, self).await?.signer_keys())
    }
}
