//! An intent is a policy that a script hands over as a file. The same policy is the same mandate.

use procura_gate::Policy;
use procura_proof::{Digest, mandate::Terms};
use uuid::Builder;

use super::{Mandate, MandateDraft, time_zone};
use crate::{Account, Engine, Error, Result};

impl Engine {
    /// Gives the mandate's id. An intent that has expired is signed too, so that rule 1 can log
    /// the refusal.
    pub(crate) async fn adopt_intent(&self, account: &Account, policy: &Policy) -> Result<String> {
        policy.validate()?;
        time_zone(&policy.time_zone)?;
        let hash = Digest::of_json(policy)?;
        let id = Builder::from_custom_bytes(hash.0.first_chunk().copied().unwrap_or_default());
        let id = id.into_uuid().to_string();
        let mut write = self.store.write().await?;
        match Mandate::owned(write.db(), account, &id).await {
            Ok(mandate) if mandate.policy() == policy => Ok(id),
            Ok(_) => Err(Error::conflict("This intent has since been changed in the dashboard.")),
            Err(Error::NotFound(_)) => {
                let draft = MandateDraft::new(&format!("Intent {id:.8}"), policy.clone(), None);
                let terms = Terms::new(id, 1, policy.clone())?;
                Ok(self.issue_mandate(write, account, draft, terms, None).await?.mandate.id)
            }
            Err(error) => Err(error),
        }
    }
}
