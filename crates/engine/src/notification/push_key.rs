//! The key that signs Web Push requests. It is in the database, so that every server has the same.

use procura_channels::PushIdentity;
use procura_proof::Base64Url;
use secrecy::ExposeSecret;

use super::Notifications;
use crate::{Error, Result};

const VAULT_CONTEXT: &str = "push key";

impl Notifications {
    /// Loads the key, and makes it on the first start.
    pub(crate) async fn ensure_push_key(&self) -> Result<()> {
        let (vault, host) = (self.payments.vault()?, self.site.relying_party().rp_id);
        let unusable = || Error::internal("the push key is not a P-256 key");
        let mut tx = self.db.begin().await?;
        let secret =
            match sql!("SELECT secret FROM push_key").optional::<(String,)>(tx.conn()).await? {
                Some((stored,)) => {
                    let secret = vault.decrypt(VAULT_CONTEXT, &stored)?;
                    secret.expose_secret().parse().map_err(|_| unusable())?
                }
                None => {
                    let secret = Base64Url(rand::random::<[u8; 32]>().to_vec());
                    let stored = vault.encrypt(VAULT_CONTEXT, &secret.to_string())?;
                    sql!("INSERT INTO push_key (id, secret) VALUES (1, $1)", stored)
                        .run(tx.conn())
                        .await?;
                    secret
                }
            };
        let identity = PushIdentity::new(&secret.0, &host).ok_or_else(unusable)?;
        tx.commit().await?;
        self.push_identity.get_or_init(|| identity);
        Ok(())
    }

    pub(super) fn push_identity(&self) -> Result<&PushIdentity> {
        self.push_identity.get().ok_or_else(|| Error::internal("the push key is not loaded"))
    }
}
