//! Setting a shop's tax, shipping and discount.

use leptos::prelude::*;
use procura_engine::catalog::{ChargesForm, Shop};

use crate::{
    components::panel::{Panel, TextField},
    form_action::run::{Reply, form_action},
    request_context::Redirect,
    ui::Hidden,
};

const NONE: &str = "Buyers pay the listed prices, and nothing more.";

#[component]
pub fn ShopCharges(shop: Shop) -> impl IntoView {
    let (currency, terms) = (shop.currency, terms(&shop));
    let form = ChargesForm::showing(&shop.charges, currency);
    view! {
        <Panel title="Tax, shipping and discount">
            <p class="text-sm font-medium" data-testid="shop-charges">{terms}</p>
            <form method="post" action="/actions/set-charges" class="space-y-4">
                <Hidden name="shop" value=shop.seller.slug />
                <div class="grid grid-cols-2 items-end gap-3">
                    <TextField label="Tax rate, %" name="charges[tax]" value=form.tax required=false />
                    <label class="flex min-h-6 items-start gap-3 py-2.5 text-sm">
                        <input type="checkbox" name="charges[tax_on_shipping]" value="true" checked=form.tax_on_shipping class="accent-accent size-5 shrink-0" />
                        "Tax shipping too"
                    </label>
                    <TextField label="Shipping per order" name="charges[shipping]" value=form.shipping required=false />
                    <TextField label="Free shipping from" name="charges[free_shipping_from]" value=form.free_shipping_from required=false />
                    <TextField label="Discount, %" name="charges[discount]" value=form.discount required=false />
                    <TextField label="Discount from" name="charges[discount_from]" value=form.discount_from required=false />
                </div>
                <p class="note">
                    "Tax is added to your listed prices, after any discount. If they already include it, leave the rate empty. "
                    {format!("Amounts are in {currency}, and “from” is what an order's items come to at their listed prices.")}
                </p>
                <button class="btn">"Save the charges"</button>
            </form>
        </Panel>
    }
}

fn terms(shop: &Shop) -> String {
    shop.charges.in_words(shop.currency).unwrap_or_else(|| NONE.to_owned())
}

#[server(prefix = "/actions", endpoint = "set-charges")]
async fn set_charges(
    #[server(default)] shop: String,
    #[server(default)] charges: ChargesForm,
) -> Reply {
    form_action(|context| async move {
        let shop = context.engine.catalogs.set_charges(context.account()?, &shop, &charges).await?;
        Ok(Redirect::back().saying(format!("Saved for new carts. {}", terms(&shop))))
    })
    .await
}
