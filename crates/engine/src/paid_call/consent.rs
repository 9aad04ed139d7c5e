//! What became of an authorization, as it is reported. No report moves any budget.

use procura_proof::{
    Digest,
    consent::{Consent, SettlementRef, tool_calls_hash},
    jws,
    receipt::{RECEIPT_TYP, ReceiptClaims},
    record::Event,
};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::refusing;
use crate::{Agent, Engine, Error, Purchase, Result, store::Write};

const MAX_REASON_CHARS: usize = 100;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SettlementReport {
    /// The value of the `PAYMENT-RESPONSE` header, or the JSON that it decodes to.
    pub response: Value,
    /// A SHA-256 of the retried request, in hex. The default is that of its payment header.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub retried_request_digest: Option<Digest>,
}

impl Engine {
    /// The same report again changes nothing, and only a success may follow a failure.
    pub async fn report_settlement(
        &self,
        agent: &Agent,
        id: &str,
        report: SettlementReport,
    ) -> Result<Purchase> {
        let account_id = self.agent_purchase(agent, id).await?.account_id;
        let payer = self.call_wallet(&crate::Account { id: account_id }).await?.unwrap_or_default();
        let mut write = self.store.write().await?;
        let purchase = Purchase::load(write.db(), id).await?;
        let (Some(challenge), Some(header), Some(mut receipt)) =
            (purchase.challenge(), &purchase.payment_header, purchase.receipt())
        else {
            return Err(Error::conflict("This purchase has no payment header to report on."));
        };
        let reported =
            challenge.settlement(&report.response, &payer).map_err(refusing("response"))?;
        let retried = report.retried_request_digest.unwrap_or_else(|| Digest::of(header));
        let settlement = SettlementRef {
            challenge_digest: receipt.payment.order_id.clone(),
            payment_ref: reported.transaction,
            retried_request_digest: retried.to_string(),
        };
        match receipt.consent.take().map(|earlier| (earlier.settled, earlier.settlement_ref)) {
            Some(earlier) if earlier == (reported.success, settlement.clone()) => {
                return Ok(purchase);
            }
            Some((settled, _)) if settled || !reported.success => {
                return Err(Error::conflict("Another settlement was reported for this purchase."));
            }
            _ => {}
        }
        self.issue_consent(&mut write, &purchase, receipt, settlement, reported.success).await?;
        let note = reported.error_reason.map(|reason| {
            reason.chars().filter(|c| !c.is_control()).take(MAX_REASON_CHARS).collect::<String>()
        });
        sql!("UPDATE purchases SET processor_note = $2 WHERE id = $1", id, note)
            .run(write.db())
            .await?;
        let purchase = Purchase::load(write.db(), id).await?;
        write.commit().await?;
        Ok(purchase)
    }

    /// Signs the receipt again with its consent claim, and anchors that in the log.
    pub(super) async fn issue_consent(
        &self,
        write: &mut Write,
        purchase: &Purchase,
        receipt: ReceiptClaims,
        settlement: SettlementRef,
        settled: bool,
    ) -> Result<()> {
        let consent =
            Consent::new(&receipt, tool_calls_hash(purchase.cart())?, settlement, settled)
                .ok_or_else(|| Error::internal("a receipt has no place in the log"))?;
        let hash = consent.mandate_hash;
        let claims = ReceiptClaims { consent: Some(consent), ..receipt };
        let jws = self.sign(write, RECEIPT_TYP, &claims).await?;
        sql!(
            "UPDATE purchases SET consent_jws = $2, consent_hash = $3 WHERE id = $1",
            purchase.id,
            jws,
            hash
        )
        .run(write.db())
        .await?;
        let event = Event::Consent { purchase_id: purchase.id.clone(), jws };
        write.log_for(&purchase.mandate_id, 0, event).await.map(drop)
    }
}

impl Purchase {
    /// Present once a paid tool call's settlement has been reported.
    pub fn consent(&self) -> Option<Consent> {
        self.receipt()?.consent
    }

    fn receipt(&self) -> Option<ReceiptClaims> {
        let [_, payload, _] = jws::split(self.receipt_jws.as_ref()?)?;
        serde_json::from_slice(&payload.parse::<procura_proof::Base64Url>().ok()?.0).ok()
    }
}
