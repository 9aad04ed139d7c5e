//! The order that a buyer pays in person: opening it only once, and paying it on our own page.

use jiff::SignedDuration;
use procura_rails::{Checkout, RailError};

use crate::{
    Account, Engine, Error, Purchase, Result, purchase::select_purchases, store::require_storable,
};

/// Longer than a request can take, and than its order should need to show in a search.
const ORDER_IN_DOUBT: SignedDuration = SignedDuration::from_mins(1);

/// What a page needs to open the processor's payment form.
#[derive(Clone, Debug)]
pub struct Widget {
    pub script_url: String,
    /// A source in a content security policy.
    pub hosts: &'static str,
    pub key_id: String,
}

impl Engine {
    /// The purchase that this order pays, and the form to pay it with.
    pub async fn payable(&self, account: &Account, order_id: &str) -> Result<(Purchase, Widget)> {
        require_storable("The order id", order_id)?;
        let purchase: Purchase = sql!(
            select_purchases!("WHERE p.order_id = $1 AND p.account_id = $2"),
            order_id,
            account.id
        )
        .optional(&mut *self.store.read().await?)
        .await?
        .ok_or(Error::NotFound("order"))?;
        let widget = self.rail(purchase.rail())?.widget().ok_or(Error::NotFound("order"))?;
        let widget = Widget {
            script_url: widget.script_url().to_owned(),
            hosts: widget.hosts(),
            key_id: widget.key_id().to_owned(),
        };
        Ok((purchase, widget))
    }

    /// The form's signed callback. Like a webhook, it is only a reason to read the payment back.
    pub async fn confirm_payment(
        &self,
        account: &Account,
        order_id: &str,
        payment_id: &str,
        signature: &str,
    ) -> Result<Purchase> {
        let (purchase, _) = self.payable(account, order_id).await?;
        let widget = self.rail(purchase.rail())?.widget();
        if !widget.is_some_and(|widget| widget.signed(order_id, payment_id, signature)) {
            let processor = purchase.rail().label();
            return Err(Error::Forbidden(format!("{processor} did not sign that payment.")));
        }
        // Money may have moved already, so a job follows it even if the next step fails.
        let mut write = self.store.write().await?;
        Purchase::load(write.db(), &purchase.id).await?.look_now(&mut write).await?;
        write.commit().await?;
        let finished = self.finish_checkout(account, &purchase.id, order_id).await;
        let purchase = self.purchase(account, &purchase.id).await?;
        if purchase.release_reason.is_some() {
            return Err(Error::conflict(
                "This purchase ended before the payment arrived, so the money goes back to you.",
            ));
        }
        finished.map(|()| purchase)
    }

    pub(crate) async fn open_order(&self, purchase: &Purchase) -> Result<Checkout> {
        let (rail, order) = (self.rail(purchase.rail())?, purchase.rail_order());
        let urls = self.return_urls(&format!("/approvals/{}", purchase.id))?;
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
            let mut write = self.store.write().await?;
            sql!("UPDATE purchases SET order_asked_at = NULL WHERE id = $1", purchase.id)
                .run(write.db())
                .await?;
            write.commit().await?;
        }
        // A refusal too can mean that the order exists.
        match (search.find_order(order).await, error) {
            (Ok(Some(order_id)), _) => Ok(known(order_id)),
            (_, RailError::InDoubt(_)) => Err(order_in_doubt(purchase)),
            (_, error) => Err(error.into()),
        }
    }

    /// Lets one request through, and no other until a search would have found its order.
    async fn claim_order(&self, purchase: &Purchase) -> Result<()> {
        let mut write = self.store.write().await?;
        let claimed = sql!(
            "UPDATE purchases SET order_asked_at = $2
             WHERE id = $1 AND order_id IS NULL AND (order_asked_at IS NULL OR order_asked_at <= $3)",
            purchase.id,
            write.now,
            write.now.checked_sub(ORDER_IN_DOUBT)?,
        )
        .run(write.db())
        .await?;
        if claimed == 0 {
            return Err(order_in_doubt(purchase));
        }
        write.commit().await
    }
}

fn order_in_doubt(purchase: &Purchase) -> Error {
    Error::Processor(format!(
        "{} has not confirmed the order yet. Nothing was paid. Try again in a minute.",
        purchase.rail().label()
    ))
}
