use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Books, Dispute, HOUR_SECS, Refund, RefundStatus, SubmittedEvidence};
use crate::{SimulatorError, approval::Approval, money::Money};

/// A capture as the simulator recorded it, for comparing with Procura's ledger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaptureEntry {
    pub order_id: String,
    pub capture_id: String,
    /// The order's `custom_id`, or empty if it had none.
    pub purchase_id: String,
    pub currency: String,
    /// ISO 4217 minor units.
    pub cents: i64,
    /// As PayPal spells it: `COMPLETED`, `PENDING` or `DECLINED`.
    pub status: String,
    /// With any fee for a dispute.
    pub fee_cents: i64,
    /// The sum of completed refunds and reversals, less what an appeal won back.
    pub returned_cents: i64,
    /// The ids of its refunds that are still pending.
    pub pending_refunds: Vec<String>,
    pub tracking_numbers: Vec<String>,
    /// The `shipping` of the order, as it was sent.
    pub shipping: Option<Value>,
    pub disputed: bool,
    /// The merchant's messages to the buyer in a dispute.
    pub messages: Vec<String>,
    /// The merchant's latest evidence, unless PayPal has asked for more since.
    pub evidence: Option<SubmittedEvidence>,
}

#[derive(Deserialize, Serialize)]
pub struct Order {
    pub id: String,
    pub created_at: i64,
    pub purchase: Purchase,
    pub source: Source,
    pub approval: Approval,
    pub capture: Option<Capture>,
    pub refunds: Vec<Refund>,
    /// Taken back by the buyer's bank, in hundredths.
    pub reversed: i64,
    pub dispute: Option<Dispute>,
    pub tracking_numbers: Vec<String>,
}

/// An order's one purchase unit.
#[derive(Deserialize, Serialize)]
pub struct Purchase {
    pub custom_id: Option<String>,
    pub invoice_id: Option<String>,
    pub description: Option<String>,
    pub total: Money,
    pub lines: Vec<Line>,
    /// Echoed in the order's representation.
    pub as_sent: Value,
}

#[derive(Deserialize, Serialize)]
pub struct Line {
    pub name: String,
    pub quantity: i64,
    pub total: Money,
}

#[derive(Deserialize, Serialize)]
pub enum Source {
    Unnamed,
    PayPal,
    SavedWallet(String),
}

#[derive(Deserialize, Serialize)]
pub struct Capture {
    pub id: String,
    pub status: CaptureStatus,
    pub created_at: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum CaptureStatus {
    Completed,
    Pending,
    Declined,
}

/// The time to approve an order, and then again to capture it.
const STEP_LIFE_SECS: i64 = 3 * HOUR_SECS;

impl CaptureStatus {
    pub fn code(self) -> &'static str {
        match self {
            Self::Completed => "COMPLETED",
            Self::Pending => "PENDING",
            Self::Declined => "DECLINED",
        }
    }
}

impl Purchase {
    /// A part of the amount's breakdown, if the order stated it.
    pub fn part_of_total(&self, name: &str) -> Option<Money> {
        let value = self.as_sent.pointer(&format!("/amount/breakdown/{name}/value"))?;
        Money::parse(&self.total.currency, value.as_str()?).ok()
    }
}

impl Order {
    /// PayPal's fee: 3.49% plus 0.49 on a completed capture. A refund returns none of it.
    pub fn fee(&self) -> Money {
        let total = &self.purchase.total;
        let completed =
            self.capture.as_ref().is_some_and(|it| it.status == CaptureStatus::Completed);
        total.fee(if completed { total.hundredths.saturating_mul(349) / 10_000 + 49 } else { 0 })
    }

    /// The order's purchase id and wallet token, to match against `Fault::only_for`.
    pub fn subjects(&self) -> Vec<String> {
        let wallet = match &self.source {
            Source::SavedWallet(wallet) => Some(wallet),
            _ => None,
        };
        self.purchase.custom_id.iter().chain(wallet).cloned().collect()
    }

    fn is_abandoned(&self, now: i64) -> bool {
        let last_step_at = self.approval.approved_at.unwrap_or(self.created_at);
        self.capture.is_none() && now >= last_step_at + STEP_LIFE_SECS
    }

    fn into_entry(self) -> Option<CaptureEntry> {
        let (fee, returned, disputed) = (self.fee(), self.returned(), self.is_disputed());
        let pending = self.refunds.into_iter().filter(|it| it.status == RefundStatus::Pending);
        let capture = self.capture?;
        let dispute = self.dispute.unwrap_or_default();
        Some(CaptureEntry {
            fee_cents: fee.part(fee.hundredths + dispute.fee).minor_units(),
            returned_cents: fee.part(returned - dispute.credited).minor_units(),
            shipping: self.purchase.as_sent.get("shipping").cloned(),
            messages: dispute.messages,
            pending_refunds: pending.map(|refund| refund.id).collect(),
            tracking_numbers: self.tracking_numbers,
            disputed,
            evidence: dispute.evidence,
            order_id: self.id,
            capture_id: capture.id,
            purchase_id: self.purchase.custom_id.unwrap_or_default(),
            cents: self.purchase.total.minor_units(),
            currency: self.purchase.total.currency,
            status: capture.status.code().to_owned(),
        })
    }
}

impl Books {
    /// Finds an order. One that expired without a capture is not found.
    pub async fn order(&mut self, id: &str) -> Result<Option<Order>, SimulatorError> {
        let order: Option<Order> =
            self.record("SELECT record FROM orders WHERE id = ?", id).await?;
        Ok(order.filter(|order| !order.is_abandoned(self.now)))
    }

    /// The order that has this capture, refund or dispute.
    pub async fn order_with(&mut self, part_id: &str) -> Result<Order, SimulatorError> {
        let sql = "SELECT record FROM order_parts JOIN orders ON orders.id = order_id \
                   WHERE order_parts.id = ?";
        self.record(sql, part_id).await?.ok_or(SimulatorError::Unknown("payment"))
    }

    pub(super) async fn add_part(&mut self, id: &str, order: &Order) -> Result<(), SimulatorError> {
        let add = sqlx::query("INSERT OR IGNORE INTO order_parts VALUES (?, ?)");
        add.bind(id).bind(&order.id).execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// [`Order::subjects`] of a purchase's latest order. A payout names only its purchase.
    pub async fn subjects_of_purchase(
        &mut self,
        purchase_id: Option<&str>,
    ) -> Result<Vec<String>, SimulatorError> {
        let Some(id) = purchase_id else { return Ok(Vec::new()) };
        let sql = "SELECT record FROM orders WHERE record ->> '$.purchase.custom_id' = ? \
                   ORDER BY rowid DESC";
        let order: Option<Order> = self.record(sql, id).await?;
        Ok(order.map_or_else(|| vec![id.to_owned()], |order| order.subjects()))
    }

    /// Saves an order whose capture is new or has changed, and queues the webhook for that.
    pub async fn save_capture(&mut self, order: &Order) -> Result<(), SimulatorError> {
        if let Some(capture) = &order.capture {
            let kind = format!("PAYMENT.CAPTURE.{}", capture.status.code());
            self.add_part(&capture.id, order).await?;
            self.announce(&kind, &capture.id, order.subjects()).await?;
        }
        self.save_order(order).await
    }

    pub async fn save_order(&mut self, order: &Order) -> Result<(), SimulatorError> {
        let sql = "INSERT INTO orders VALUES (?, ?) \
                   ON CONFLICT (id) DO UPDATE SET record = excluded.record";
        let save = sqlx::query(sql).bind(&order.id).bind(serde_json::to_string(order)?);
        save.execute(&mut *self.transaction).await?;

        let Some(capture) = &order.capture else { return Ok(()) };
        let stands = capture.status != CaptureStatus::Declined;
        let paid_invoice_id = order.purchase.invoice_id.as_deref().filter(|_| stands);
        let sql = "INSERT INTO captures (id, order_id, paid_invoice_id) VALUES (?, ?, ?) \
                   ON CONFLICT (id) DO UPDATE SET paid_invoice_id = excluded.paid_invoice_id";
        let save = sqlx::query(sql).bind(&capture.id).bind(&order.id).bind(paid_invoice_id);
        save.execute(&mut *self.transaction).await?;
        Ok(())
    }

    pub async fn is_invoice_paid(&mut self, order: &Order) -> Result<bool, SimulatorError> {
        let find = sqlx::query("SELECT 1 FROM captures WHERE paid_invoice_id = ?")
            .bind(order.purchase.invoice_id.as_deref());
        Ok(find.fetch_optional(&mut *self.transaction).await?.is_some())
    }

    pub async fn settle_pending(
        &mut self,
        capture_id: &str,
        completed: bool,
    ) -> Result<(), SimulatorError> {
        let mut order = self.order_with(capture_id).await?;
        let pending = order.capture.as_mut().filter(|it| it.status == CaptureStatus::Pending);
        pending.ok_or(SimulatorError::Unknown("pending capture"))?.status =
            if completed { CaptureStatus::Completed } else { CaptureStatus::Declined };
        self.save_capture(&order).await
    }

    pub async fn captures(&mut self) -> Result<Vec<CaptureEntry>, SimulatorError> {
        let sql = "SELECT record FROM captures JOIN orders ON orders.id = order_id ORDER BY seq";
        Ok(self.records(sql).await?.into_iter().filter_map(Order::into_entry).collect())
    }
}
