//! Checkout on the processor's page: opening the order exactly once, and the hosted payment form.

use jiff::SignedDuration;
use procura_gate::Rail;
use procura_rails::{Checkout, Order, RailError};

use super::{Purchase, PurchaseRefusal, Purchases, select_purchases};
use crate::{
    Error, Result,
    identity::{Account, shipping_address},
    validate::require_storable,
};

/// Longer than a create-order request can take, plus the time for the order to appear in a search.
const ORDER_IN_DOUBT: SignedDuration = SignedDuration::from_mins(1);

/// A form that a browser posts to the processor's own page.
#[derive(Clone, Debug)]
pub struct CheckoutForm {
    pub url: String,
    pub fields: Vec<(&'static str, String)>,
}

impl Purchases {
    /// The purchase that this order pays, and the form that leads to paying it.
    pub async fn payable(
        &self,
        account: &Account,
        order_id: &str,
    ) -> Result<(Purchase, CheckoutForm)> {
        require_storable("The order id", order_id)?;
        let find = sql!(select_purchases!("WHERE p.order_id = $1"), order_id);
        let found: Option<Purchase> = find.optional(&mut *self.db.read().await?).await?;
        let purchase =
            found.filter(|it| it.payer_id == account.id).ok_or(Error::NotFound("order"))?;
        let checkout = self
            .payments
            .rail(purchase.rail())?
            .hosted_checkout()
            .ok_or(Error::NotFound("order"))?;
        let urls = self.site.return_urls(&format!("/pay/{order_id}"))?;
        let fields = checkout.fields(order_id, purchase.cart(), &urls);
        Ok((purchase, CheckoutForm { url: checkout.url().to_string(), fields }))
    }

    /// Handles Razorpay's signed callback, which is cross-site and so has no session. As with a
    /// webhook, the payment's status is read from the processor, not from the callback.
    pub async fn confirm_payment(
        &self,
        order_id: &str,
        payment_id: &str,
        signature: &str,
    ) -> Result<Purchase> {
        let checkout = self.payments.rail(Rail::Razorpay)?.hosted_checkout();
        if !checkout.is_some_and(|checkout| checkout.signed(order_id, payment_id, signature)) {
            return Err(
                PurchaseRefusal::CallbackUnsigned.because("Razorpay did not sign that payment.")
            );
        }
        // Money may have moved already, so queue reconciliation even if the next step fails.
        let mut tx = self.db.begin().await?;
        let find = sql!(select_purchases!("WHERE p.order_id = $1"), order_id);
        let purchase: Purchase = find.optional(tx.conn()).await?.ok_or(Error::NotFound("order"))?;
        purchase.schedule_reconcile(&mut tx).await?;
        tx.commit().await?;
        let finished = self.take_up_checkout(&purchase, order_id).await;
        let purchase = Purchase::load(&mut *self.db.read().await?, &purchase.id).await?;
        if purchase.release_reason.is_some() {
            return Err(PurchaseRefusal::PaidTooLate.because(
                "This purchase ended before the payment arrived, so the money goes back to you.",
            ));
        }
        finished.map(|()| purchase)
    }

    pub(crate) async fn open_order(&self, purchase: &Purchase) -> Result<Checkout> {
        let ship_to = shipping_address(&mut *self.db.read().await?, &purchase.account_id).await?;
        let order = Order { ship_to: ship_to.as_ref(), ..purchase.rail_order() };
        let rail = self.payments.rail(purchase.rail())?;
        let urls = self.site.return_urls(&format!("/approvals/{}", purchase.id))?;
        let Some(search) = rail.order_search() else {
            return Ok(rail.open_checkout(order, &urls).await?);
        };
        let known = |order_id| Checkout { order_id, approve_url: None };
        if let Some(order_id) = &purchase.order_id {
            return Ok(known(order_id.clone()));
        }
        if let Some(order_id) = search.find_order(order).await? {
            return Ok(known(order_id));
        }
        self.claim_order(purchase).await?;
        let error = match rail.open_checkout(order, &urls).await {
            Ok(checkout) => return Ok(checkout),
            Err(error) => error,
        };
        if !matches!(error, RailError::InDoubt(_)) {
            let mut tx = self.db.begin().await?;
            sql!("UPDATE purchases SET order_asked_at = NULL WHERE id = $1", purchase.id)
                .run(tx.conn())
                .await?;
            tx.commit().await?;
        }
        // The order may exist even after an error, so search again.
        match (search.find_order(order).await, error) {
            (Ok(Some(order_id)), _) => Ok(known(order_id)),
            (_, RailError::InDoubt(_)) => Err(order_in_doubt(purchase)),
            (_, error) => Err(error.into()),
        }
    }

    /// Claims the right to create the order. Other requests are refused until a search would find
    /// it.
    async fn claim_order(&self, purchase: &Purchase) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let claimed = sql!(
            "UPDATE purchases SET order_asked_at = $2
             WHERE id = $1 AND order_id IS NULL AND (order_asked_at IS NULL OR order_asked_at <= $3)",
            purchase.id,
            tx.now,
            tx.now.checked_sub(ORDER_IN_DOUBT)?,
        )
        .run(tx.conn())
        .await?;
        if claimed == 0 {
            return Err(order_in_doubt(purchase));
        }
        tx.commit().await
    }
}

fn order_in_doubt(purchase: &Purchase) -> Error {
    PurchaseRefusal::OrderInDoubt.because(format!(
        "{} has not confirmed the order yet. Nothing was paid. Try again in a minute.",
        purchase.rail().label()
    ))
}
