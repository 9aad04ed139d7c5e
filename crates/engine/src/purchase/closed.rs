//! Key-bound agents: under a mandate that names a key, a token alone buys nothing.

use jiff::{SignedDuration, Timestamp};
use procura_proof::{
    Digest,
    closed::{Open, request_hash, verify_closed},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Order, ruling::Admitted};
use crate::{
    Account, Agent, Engine, Error, Mandate, Result,
    random::new_token,
    store::Write,
    ticket::{self, Ticket},
};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Nonce {
    pub nonce: String,
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct NonceFor {
    mandate_id: String,
}

impl Ticket for NonceFor {
    const PURPOSE: &str = "closed_mandate";
    const LIFE: SignedDuration = SignedDuration::from_mins(5);
}

impl Engine {
    /// For one closed mandate of this agent's.
    pub async fn nonce(&self, agent: &Agent) -> Result<Nonce> {
        let (nonce, expires_at) = (new_token(""), self.now().checked_add(NonceFor::LIFE)?);
        let owner = Account { id: agent.mandate.account_id.clone() };
        self.issue_ticket(&owner, &nonce, &NonceFor { mandate_id: agent.mandate.id.clone() })
            .await?;
        Ok(Nonce { nonce, expires_at })
    }
}

impl Mandate {
    /// The mandate as it holds for this order: narrowed by the agent's closed mandate, whose nonce
    /// comes with it, unused.
    pub(super) async fn closed_by(
        mut self,
        write: &mut Write,
        token: Option<&str>,
        order: &Order,
    ) -> Result<(Self, Option<String>)> {
        let refused = |why: &str| Error::Forbidden(format!("The closed mandate {why}."));
        let terms = &self.current.claims.terms;
        let (key, token) = match (&terms.cnf, token) {
            (None, None) => return Ok((self, None)),
            (Some(binding), Some(token)) => (&binding.jwk, token),
            (None, Some(_)) => {
                return Err(Error::invalid(
                    "closedMandate",
                    "is only for a mandate that names an agent key",
                ));
            }
            (Some(_), None) => {
                return Err(Error::Forbidden(
                    "This mandate names an agent key, so each purchase needs a closedMandate signed with that key.".to_owned(),
                ));
            }
        };
        let open = Open { key, jws_hash: Digest::of(&self.current.jws), policy: &terms.policy };
        let closed =
            verify_closed(token, open, write.now).map_err(|why| refused(&why.to_string()))?;
        let lines = order.items.iter().map(|line| (line.sku.as_str(), line.quantity));
        if closed.request_hash != request_hash(&order.seller_slug, lines)? {
            return Err(refused("is for another seller or other items"));
        }
        let now = write.now;
        let nonce: Option<NonceFor> = ticket::read(write.db(), &closed.nonce, now).await?;
        if nonce.is_none_or(|nonce| nonce.mandate_id != self.id) {
            return Err(refused(
                "has a nonce that is unknown, used or expired. Get another from POST /nonce",
            ));
        }
        self.current.claims.terms.policy = closed.policy;
        Ok((self, Some(closed.nonce)))
    }
}

impl Admitted<'_> {
    pub async fn use_up_nonce(&self, write: &mut Write) -> Result<()> {
        let Some(nonce) = &self.nonce else { return Ok(()) };
        write.redeem_ticket::<NonceFor>(None, nonce).await.map(drop)
    }
}
