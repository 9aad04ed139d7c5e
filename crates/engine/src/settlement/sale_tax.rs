//! The tax in a sale's refunds. A refund names no line, so it returns the same share of the tax as
//! of the total.

use super::Sale;
use crate::{Result, amount::Cents, catalog::share, db::Tx};

impl Sale {
    /// The tax in all that has gone back to the buyer, or is on its way.
    pub fn refunded_tax_cents(&self) -> Cents {
        self.tax_in_first(self.total_cents - self.kept_cents())
    }

    /// Sentences on what has gone back to the buyer, and what is on its way.
    pub fn refunds_in_words(&self) -> Vec<String> {
        let returned_tax = self.tax_in_first(self.returned_cents);
        let with_tax = |tax: Cents| match tax {
            Cents::ZERO => String::new(),
            _ => format!(", including {} of tax", self.money(tax)),
        };
        let returned = (self.returned_cents > 0).then(|| {
            format!("{} was refunded{}.", self.money(self.returned_cents), with_tax(returned_tax))
        });
        let promised = (self.promised_cents() > 0).then(|| {
            let tax = with_tax(self.refunded_tax_cents() - returned_tax);
            format!("A refund of {} is on its way{tax}.", self.money(self.promised_cents()))
        });
        returned.into_iter().chain(promised).collect()
    }

    /// It is taken of the refunds' sum, so that their roundings never add up to more than the tax.
    fn tax_in_first(&self, refunded: Cents) -> Cents {
        Cents(share(self.money(self.tax_cents), refunded.0, self.total_cents.0))
    }

    /// Stores the refunded tax for the statement's totals.
    pub(super) async fn store_refunded_tax(&self, tx: &mut Tx) -> Result<()> {
        if self.tax_cents == 0 {
            return Ok(());
        }
        let update = "UPDATE sales SET refunded_tax_cents = $2 WHERE purchase_id = $1";
        sql!(update, self.purchase_id, self.refunded_tax_cents()).run(tx.conn()).await.map(drop)
    }
}
