//! The Wallet page.

use leptos::prelude::*;
use procura_engine::{Result, identity::DeliveryAddress, payment::Wallet, purchase::Purchase};

use crate::{
    components::{
        badge::Badge,
        panel::{ActionButton, Empty, Heading, LiveRegion, Panel, TextField},
        passkey_form::{ConfirmedButton, ConfirmedForm},
    },
    features::purchase::paid_call::CallWallet,
    layout::page::{Page, PageUrl},
    request_context::RequestContext,
    ui::{Callout, Glyph, Icon, Tone},
};

pub async fn load(context: RequestContext, _: PageUrl) -> Result<Page> {
    let simulated = context.engine.payments.is_simulated();
    let held = context.engine.mandates.usable_budgets(context.account()?).await?;
    let own_id = &context.account()?.id;
    let text = match held.iter().any(|it| it.payer_id != *own_id) {
        true => {
            "You need none for a budget that you were given, since its giver pays. Save one only to spend your own money."
        }
        false => {
            "You agree once on PayPal's page, and nothing is charged. Until then, every purchase waits for you."
        }
    };
    let state = match context.engine.payments.wallet(context.account()?).await? {
        Some(wallet) => view! { <Saved wallet simulated /> }.into_any(),
        None => view! {
            <Empty glyph=Glyph::WALLET title="No wallet saved" text>
                <ConfirmedButton action="link-wallet" class="btn-primary">"Save a PayPal wallet"</ConfirmedButton>
            </Empty>
        }
        .into_any(),
    };
    let address = context.engine.identity.delivery_address(context.account()?).await?;
    let orders = context.engine.settlement.orders_without_address(context.account()?).await?;
    let calls = context.engine.payments.call_wallet(context.account()?).await?;
    let body = view! {
        <Heading title="Wallet" lead="Carts that your mandate allows are charged to it with no click. No agent ever sees it." />
        <LiveRegion id="wallet">{state}</LiveRegion>
        {calls.map(|address| view! { <CallWallet address /> })}
        <div id="address" class="scroll-mt-4"><AddressForm address orders /></div>
    };
    Ok(Page::new("Wallet", body).live())
}

#[component]
fn Saved(wallet: Wallet, simulated: bool) -> impl IntoView {
    let since = format!("saved on {}", wallet.linked_at.strftime("%-d %B %Y"));
    let detail = wallet.label.into_iter().chain([since]).collect::<Vec<_>>().join(", ");
    view! {
        <section class="card flex flex-wrap items-center gap-4">
            <span class="bg-accent-soft text-accent rounded-lg p-3"><Icon glyph=Glyph::WALLET class="size-6" /></span>
            <div class="min-w-48 flex-1 space-y-1">
                <div class="actions">
                    <h2 class="text-lg">{if simulated { "PayPal simulator wallet" } else { "PayPal wallet" }}</h2>
                    <Badge tone=Tone::Good text="Saved" />
                </div>
                <p class="note">{detail}</p>
            </div>
            <ActionButton action="unlink-wallet" class="btn-danger">"Unlink"</ActionButton>
        </section>
    }
}

#[component]
fn AddressForm(address: Option<DeliveryAddress>, orders: Vec<Purchase>) -> impl IntoView {
    let saved = address.is_some();
    let flaw = address.as_ref().and_then(|address| address.check_complete().err()).map(|flaw| {
        view! { <Callout tone=Tone::Wait><p>{format!("Sellers get this address, but PayPal cannot use it: {flaw}.")}</p></Callout> }
    });
    let DeliveryAddress { name, street, city, region, postal_code, country } =
        address.unwrap_or_default();
    view! {
        <Panel title="Delivery address">
            <p class="note">"PayPal and the seller get it with an order, and the operator if you dispute one. No agent can read or change it, and it is in no mandate, receipt or log."</p>
            {flaw}
            <form id="remove-address" method="post" action="/actions/remove-address" hidden></form>
            <ConfirmedForm action="save-address" class="grid gap-4 sm:grid-cols-2 lg:grid-cols-3">
                <TextField label="Name" name="address[name]" value=name autocomplete="name" />
                <TextField label="Street" name="address[street]" value=street autocomplete="address-line1" />
                <TextField label="City" name="address[city]" value=city autocomplete="address-level2" />
                <TextField label="State or province" name="address[region]" value=region autocomplete="address-level1" required=false />
                <TextField label="Postal code" name="address[postalCode]" value=postal_code autocomplete="postal-code" required=false />
                <TextField label="Country" name="address[country]" value=country autocomplete="country-name" />
                {(!orders.is_empty()).then(|| view! { <OrderChoice orders /> })}
                <div class="actions self-end">
                    <button class="btn">"Save address"</button>
                    {saved.then(|| view! { <button form="remove-address" class="btn btn-danger">"Remove"</button> })}
                </div>
            </ConfirmedForm>
        </Panel>
    }
}

/// No earlier order gets the address unless its box is ticked.
#[component]
fn OrderChoice(orders: Vec<Purchase>) -> impl IntoView {
    let boxes = orders.into_iter().enumerate().map(|(index, order)| {
        let text = format!("{} at {}: {}", order.cart().total(), order.seller_name(), order.items_in_words());
        view! {
            <label class="flex min-h-6 items-center gap-2 text-sm">
                <input type="checkbox" name=format!("orders[{index}]") value=order.id.to_string() class="accent-accent size-4 shrink-0" />{text}
            </label>
        }
    });
    view! {
        <fieldset class="col-span-full min-w-0 space-y-2">
            <legend class="text-sm font-medium">"Also send it to the sellers of these paid orders, which have no address"</legend>
            {boxes.collect_view()}
        </fieldset>
    }
}
