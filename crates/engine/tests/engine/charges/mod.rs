//! A shop's tax, shipping and discount, from its settings to the books.

mod paying;
mod setting;
mod shopping;

use procura_engine::catalog::ChargesForm;
use procura_gate::Cart;

use crate::rig::Rig;

/// 10% off from $12.00, $5.00 of shipping that is free from $18.00, and 8.875% tax on both.
pub fn usual() -> ChargesForm {
    ChargesForm {
        tax: "8.875".into(),
        tax_on_shipping: true,
        shipping: "5".into(),
        free_shipping_from: "18".into(),
        discount: "10".into(),
        discount_from: "12".into(),
    }
}

pub fn only_shipping(amount: &str) -> ChargesForm {
    ChargesForm { shipping: amount.into(), ..ChargesForm::default() }
}

/// Such as `Shipping 500, Tax 84 = 1534`.
pub fn parts(cart: &Cart) -> String {
    let parts =
        cart.adjustments.iter().map(|it| format!("{} {}", it.kind.label(), it.amount_cents));
    format!("{} = {}", Vec::from_iter(parts).join(", "), cart.total_cents)
}

impl Rig {
    /// As the owner of one of the market's shops.
    pub async fn set_charges(&self, slug: &str, form: ChargesForm) {
        let owner = &self.world.market.unwrap().owners[slug];
        self.catalogs.set_charges(&owner.account, slug, &form).await.unwrap();
    }
}
