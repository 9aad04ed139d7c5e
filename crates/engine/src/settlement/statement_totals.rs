//! The totals of a seller's statement, over all of its orders.

use procura_gate::Currency;

use super::Settlement;
use crate::{
    Result,
    amount::Cents,
    db::{FromRow, Row},
    identity::Account,
};

/// One shop's totals. `sold = refunded + unanswered + owed + paid - debt`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatementTotals {
    pub shop_name: String,
    pub currency: Currency,
    pub sold_cents: Cents,
    pub refunded_cents: Cents,
    pub unanswered_cents: Cents,
    /// Not yet paid out, on its way, or stuck.
    pub owed_cents: Cents,
    pub paid_cents: Cents,
    /// Still to come off later payouts.
    pub debt_cents: Cents,
    /// The tax in what was sold.
    pub tax_cents: Cents,
    /// The tax in what was refunded.
    pub refunded_tax_cents: Cents,
}

/// SQL for the sale's balance in some books of the ledger.
macro_rules! balance {
    ($books:literal) => {
        concat!(
            "CAST(COALESCE(SUM((SELECT SUM(cents) FROM postings WHERE purchase_id = s.purchase_id AND book IN (",
            $books,
            "))), 0) AS BIGINT)"
        )
    };
}

impl Settlement {
    /// For each of the account's shops that has had an order.
    pub async fn statement_totals(&self, account: &Account) -> Result<Vec<StatementTotals>> {
        let query = concat!(
            "SELECT shop.name, s.currency, CAST(SUM(s.total_cents) AS BIGINT) AS sold,
               CAST(SUM(s.tax_cents) AS BIGINT) AS tax, CAST(SUM(s.refunded_tax_cents) AS BIGINT) AS refunded_tax,
               CAST(SUM(s.returned_cents) AS BIGINT) AS returned, ",
            balance!("'owed_to_buyers'"),
            " AS promised, ",
            balance!("'unanswered'"),
            " AS unanswered, ",
            balance!("'owed_to_sellers', 'payouts_in_flight'"),
            " AS owed, ",
            balance!("'seller_debt'"),
            " AS debt FROM sales s JOIN sellers shop ON shop.slug = s.seller_slug
             WHERE s.seller_account_id = $1 AND s.late = 0 GROUP BY shop.slug, shop.name, s.currency ORDER BY shop.slug"
        );
        let _permit = self.db.scan_permit().await?;
        sql!(query, account.id).all(&mut *self.db.read().await?).await
    }
}

impl FromRow for StatementTotals {
    fn from_row(row: &Row) -> Result<Self> {
        let credit = |column| Ok::<_, crate::Error>(-row.get::<Cents>(column)?);
        let (sold_cents, debt): (Cents, Cents) = (row.get("sold")?, row.get("debt")?);
        let refunded_cents = row.get::<Cents>("returned")? + credit("promised")?;
        let (unanswered_cents, debt_cents) = (credit("unanswered")?, debt.max(Cents::ZERO));
        // A debt that was collected and then cancelled is owed back.
        let owed_cents = credit("owed")? + debt_cents - debt;
        Ok(Self {
            shop_name: row.get("name")?,
            currency: row.get("currency")?,
            sold_cents,
            refunded_cents,
            unanswered_cents,
            owed_cents,
            paid_cents: sold_cents - refunded_cents - unanswered_cents - owed_cents + debt_cents,
            debt_cents,
            tax_cents: row.get("tax")?,
            refunded_tax_cents: row.get("refunded_tax")?,
        })
    }
}
