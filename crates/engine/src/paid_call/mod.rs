//! Paid tool calls. They are ordinary purchases, but for two steps: the price is claimed where a
//! cart's is looked up, and the charge is a signature or a reference where a cart's is a request.

mod authorize;
mod claim;
mod consent;
mod wallet;

use procura_gate::Currency;
use procura_rails::x402::{Challenge, Unusable};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Agent, Engine, Error, Order, Purchase, PurchaseState, Result};
pub use claim::Claim;
pub(crate) use claim::{Source, tool_lines};
pub use consent::SettlementReport;

/// A 402 challenge, and the tool call that met it.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CallOrder {
    /// The value of the `PAYMENT-REQUIRED` header, or the JSON that it decodes to.
    pub challenge: Value,
    /// One of the mandate's `tools`.
    pub tool: String,
    /// What the agent says that it was asked for. It is shown to the person, and decides nothing.
    #[serde(default)]
    pub request: Option<String>,
    /// Why the agent makes this call. It is shown to the person, and decides nothing.
    #[serde(default)]
    pub rationale: Option<String>,
    /// The agent's signature on this call, if the mandate names its key.
    #[serde(default)]
    pub closed_mandate: Option<String>,
}

impl Engine {
    /// An allowed call comes back with its payment header. The same key and call give the same one.
    pub async fn pay_for_call(
        &self,
        agent: &Agent,
        idempotency_key: &str,
        call: CallOrder,
    ) -> Result<Purchase> {
        let purchase = self.propose(agent, idempotency_key, call.into_order()?).await?;
        self.charge_at_once(purchase).await
    }

    /// No processor is asked, so there is no reason to wait for the job. It still covers a crash.
    pub(crate) async fn charge_at_once(&self, purchase: Purchase) -> Result<Purchase> {
        if purchase.state != PurchaseState::Paying {
            return Ok(purchase);
        }
        self.charge(&purchase.id).await?;
        Purchase::load(&mut *self.store.read().await?, &purchase.id).await
    }
}

impl CallOrder {
    fn into_order(self) -> Result<Order> {
        let challenge = Challenge::read(&self.challenge).map_err(refusing("challenge"))?;
        let claim = Claim {
            amount_cents: challenge.amount_cents,
            currency: Currency::USDC,
            source: Source::Challenge(procura_proof::canonical_json(&challenge.json)?),
        };
        Ok(Order {
            items: tool_lines("tool", &[self.tool])?,
            request: self.request,
            rationale: self.rationale,
            closed_mandate: self.closed_mandate,
            claim: Some(claim),
            ..Order::new(&challenge.payee(), &[])
        })
    }
}

fn refusing(field: &str) -> impl Fn(Unusable) -> Error {
    move |problem| Error::invalid(field, problem.to_string())
}
