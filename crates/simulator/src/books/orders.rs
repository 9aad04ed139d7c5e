use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Books, HOUR_SECS};
use crate::{SimulatorError, approval::Approval, money::Money};

/// One line of the simulator's own books, to compare a ledger with.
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
}

#[derive(Deserialize, Serialize)]
pub struct Order {
    pub id: String,
    pub created_at: i64,
    pub purchase: Purchase,
    pub source: Source,
    pub approval: Approval,
    pub capture: Option<Capture>,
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

impl Order {
    fn is_abandoned(&self, now: i64) -> bool {
        let last_step_at = self.approval.approved_at.unwrap_or(self.created_at);
        self.capture.is_none() && now >= last_step_at + STEP_LIFE_SECS
    }

    fn into_entry(self) -> Option<CaptureEntry> {
        let capture = self.capture?;
        Some(CaptureEntry {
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
    /// `None` once it has been abandoned.
    pub async fn order(&mut self, id: &str) -> Result<Option<Order>, SimulatorError> {
        let order: Option<Order> =
            self.record("SELECT record FROM orders WHERE id = ?", id).await?;
        Ok(order.filter(|order| !order.is_abandoned(self.now)))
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
        let unknown = || SimulatorError::Unknown("pending capture");
        let sql = "SELECT record FROM captures JOIN orders ON orders.id = order_id \
                   WHERE captures.id = ?";
        let mut order: Order = self.record(sql, capture_id).await?.ok_or_else(unknown)?;
        let pending = order.capture.as_mut().filter(|it| it.status == CaptureStatus::Pending);
        pending.ok_or_else(unknown)?.status =
            if completed { CaptureStatus::Completed } else { CaptureStatus::Declined };
        self.save_order(&order).await
    }

    pub async fn captures(&mut self) -> Result<Vec<CaptureEntry>, SimulatorError> {
        let sql = "SELECT record FROM captures JOIN orders ON orders.id = order_id ORDER BY seq";
        let records: Vec<String> =
            sqlx::query_scalar(sql).fetch_all(&mut *self.transaction).await?;
        let mut entries = Vec::new();
        for record in records {
            entries.extend(serde_json::from_str::<Order>(&record)?.into_entry());
        }
        Ok(entries)
    }
}
