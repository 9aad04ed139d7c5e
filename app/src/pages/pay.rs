//! Paying a held purchase in the processor's own form. No other page may load another origin.

use leptos::prelude::*;
use procura_engine::{Purchase, PurchaseState, Realm, Result, Widget};

use crate::{
    Visit,
    page::{Address, Page},
    parts::{ActionButton, CartLines, Heading, LiveRegion, StateBadge, When},
    shell::admit_widget,
    ui::{Callout, Hidden, Tone},
};

pub async fn load(visit: Visit, address: Address) -> Result<Page> {
    let order_id = address.id();
    let (purchase, widget) = visit.engine.payable(visit.account()?, &order_id).await?;
    let (total, processor) = (purchase.cart().total(), purchase.rail().label());
    let (title, cart) = (format!("Pay {}", purchase.seller_name()), purchase.cart().clone());
    let lead = format!("No wallet is saved on {processor}, so you pay each purchase yourself.");
    let realm = match visit.engine.realm(purchase.rail()) {
        Some(Realm::Simulator) => Some(format!("A simulator stands in for {processor} Checkout.")),
        Some(Realm::Test) => Some(format!("{processor} is in test mode.")),
        Some(Realm::Live) | None => None,
    };
    let (form, next) = if purchase.state == PurchaseState::AwaitingApproval {
        admit_widget(widget.hosts);
        let form = view! { <CallbackForm widget order_id purchase=purchase.clone() /> };
        let (id, zone) = (purchase.id.clone(), purchase.zone());
        let next = view! {
            <div class="actions max-sm:*:w-full">
                <button type="button" class="btn btn-primary" data-open-checkout>{format!("Pay {total}")}</button>
                <ActionButton action="decline" fields=vec![("id", id)] class="btn-danger max-sm:w-full">"Decline"</ActionButton>
            </div>
            {purchase.approval_deadline.map(|at| view! { <p class="note">"The hold ends on "<When at zone />". Money that arrives after that is refunded."</p> })}
        };
        (Some(form), next.into_any())
    } else {
        let next = view! {
            <div class="actions" data-testid="state">
                <a href=format!("/purchases/{}", purchase.id) class="btn btn-primary">"Open the purchase"</a>
                <StateBadge state=purchase.state text=purchase.state_label() />
            </div>
        };
        (None, next.into_any())
    };
    let body = view! {
        <Heading title lead />
        <div class="card max-w-xl space-y-5">
            <CartLines cart />
            {realm.map(|text| view! { <Callout tone=Tone::Info><p>{text}" No real money moves."</p></Callout> })}
            {form}
            <LiveRegion id="next" class="space-y-3">{next}</LiveRegion>
        </div>
    };
    Ok(Page::new("Pay", body).live())
}

/// `pay.js` opens the widget from its data, and posts it with the signed answer. It stays outside
/// the live region, since a webhook can settle the purchase first.
#[component]
fn CallbackForm(widget: Widget, order_id: String, purchase: Purchase) -> impl IntoView {
    let total = purchase.cart().total();
    view! {
        <form id="checkout" method="post" action="/actions/confirm-payment" class="contents"
            data-script=widget.script_url data-key=widget.key_id data-seller=purchase.seller_name().to_owned()
            data-amount=total.cents.to_string() data-currency=total.currency.to_string()>
            <Hidden name="order_id" value=order_id />
            <Hidden name="payment_id" value="" />
            <Hidden name="signature" value="" />
            <p role="alert" class="text-block mb-5 text-sm empty:hidden"></p>
            <noscript><p class="text-block mb-5 text-sm">"The payment form needs JavaScript."</p></noscript>
            <script type="module" src="/pay.js"></script>
        </form>
    }
}
