//! Checking a receipt. In the browser it runs the code that the server runs; without wasm the
//! form posts to the server, and the result says so.

use jiff::Timestamp;
use leptos::{ev::SubmitEvent, form::FromFormData, html::Textarea, prelude::*};
use procura_gate::Money;
use procura_proof::{
    jws::{Jwks, unwrap_pasted},
    receipt::{Mode, Presented, verify_receipt},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::browser_now;
use crate::ui::{Callout, Glyph, Hidden, Icon, Labelled, TextArea, Tone};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct VerifyForm {
    pub jws: String,
    pub cart: String,
    /// Taken from the cart when empty.
    pub seller: String,
    pub keys: String,
    /// Set by the button that changes the amount first.
    pub tamper: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Place {
    Browser,
    Server,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    valid: bool,
    headline: String,
    detail: String,
    place: Place,
}

impl Place {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Browser => "Checked in your browser. Nothing was sent anywhere.",
            Self::Server => "Checked by the server, because wasm is not running in this browser.",
        }
    }
}

impl VerifyForm {
    /// With `tamper`, the cart's total is changed first, and stays changed.
    pub fn check(&mut self, now: Timestamp, place: Place) -> Checked {
        let checked = |valid, headline: String, detail| Checked { valid, headline, detail, place };
        let (mut presented, keys) = match self.read() {
            Ok(inputs) => inputs,
            Err(problem) => return checked(false, "Nothing to check yet".to_owned(), problem),
        };
        let change = self.tamper.take().and_then(|_| change_amount(&mut presented.cart));
        if change.is_some() {
            self.cart = format!("{:#}", presented.cart);
        }
        match verify_receipt(&presented, &keys, now) {
            Ok(receipt) => checked(true, "Valid".to_owned(), receipt.claims.in_words()),
            Err(reason) => checked(
                false,
                format!("Not valid: {}", reason.as_ref()),
                format!("{}{reason}", change.unwrap_or_default()),
            ),
        }
    }

    fn read(&self) -> Result<(Presented, Jwks), String> {
        let jws = unwrap_pasted(&self.jws);
        if jws.is_empty() {
            return Err("Paste the receipt: three blocks of text, joined by dots.".to_owned());
        }
        let json = |text: &str| serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
        let cart = json(&self.cart).map_err(|cause| format!("The cart is not JSON: {cause}."))?;
        let keys = json(&self.keys)
            .and_then(serde_json::from_value)
            .map_err(|cause| format!("The keys are not a JWKS: {cause}."))?;
        let seller_slug = match self.seller.trim() {
            "" => cart.pointer("/seller/slug").and_then(Value::as_str).unwrap_or_default(),
            slug => slug,
        };
        Ok((Presented { jws, seller_slug: seller_slug.to_owned(), cart, mode: Mode::Audit }, keys))
    }
}

/// Adds one minor unit, the smallest change there is, and describes it.
fn change_amount(cart: &mut Value) -> Option<String> {
    let currency = cart.get("currency")?.as_str()?.parse().ok()?;
    let total = cart.get_mut("totalCents")?;
    let (old, new) = (total.as_i64()?, total.as_i64()?.checked_add(1)?);
    *total = new.into();
    Some(format!(
        "The total was changed from {} to {}. ",
        Money::new(old, currency),
        Money::new(new, currency)
    ))
}

/// Shows the inputs when `editable`, and otherwise only the buttons.
#[island]
pub fn Verifier(form: VerifyForm, editable: bool, checked: Option<Checked>) -> impl IntoView {
    let checked = RwSignal::new(checked);
    let cart_box = NodeRef::<Textarea>::new();
    let check_here = move |event: SubmitEvent| {
        let Ok(mut form) = VerifyForm::from_event(&event) else { return };
        event.prevent_default();
        checked.set(Some(form.check(browser_now(), Place::Browser)));
        if let Some(cart) = cart_box.get_untracked() {
            cart.set_value(&form.cart);
        }
    };
    let VerifyForm { jws, cart, seller, keys, .. } = form;
    let inputs = if editable {
        view! {
            <div class="grid gap-4 md:grid-cols-2">
                <TextArea name="jws" label="Receipt" value=jws rows=11 class="font-mono sm:text-xs" placeholder="eyJ…" />
                <TextArea name="cart" label="Cart" value=cart rows=11 class="font-mono sm:text-xs" placeholder="{ \"seller\": … }" node_ref=cart_box />
                <Labelled label="Seller that you expect">
                    <input name="seller" value=seller placeholder="The one in the cart" class="field" />
                </Labelled>
                <TextArea name="keys" label="Keys that you trust" value=keys rows=3 class="font-mono sm:text-xs" />
            </div>
        }
        .into_any()
    } else {
        let fields = [("jws", jws), ("cart", cart), ("seller", seller), ("keys", keys)];
        view! { <div hidden>{fields.map(|(name, value)| view! { <Hidden name value /> })}</div> }
            .into_any()
    };
    view! {
        <form method="post" action="/verify#result" class="grid gap-4" on:submit=check_here>
            {inputs}
            <div class="actions">
                <button class="btn btn-primary"><Icon glyph=Glyph::CHECK />"Verify"</button>
                <button class="btn" name="tamper" value="amount">"Change the amount"</button>
            </div>
            <div role="status" id=editable.then_some("result") class="not-has-[div]:-mt-4" data-testid="verification">
                {move || checked.get().map(|checked| view! { <Outcome checked /> })}
            </div>
        </form>
    }
}

#[component]
fn Outcome(checked: Checked) -> impl IntoView {
    let place = checked.place.in_words();
    view! {
        <Callout tone=if checked.valid { Tone::Good } else { Tone::Bad }>
            <p class="font-semibold">{checked.headline}</p>
            <p>{checked.detail}</p>
            <p class="text-muted text-xs">{place}</p>
        </Callout>
    }
}
