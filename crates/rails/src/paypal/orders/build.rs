use procura_gate::{CartItem, Currency, Money};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::breakdown;
use crate::{
    Order, RailError, ReturnUrls, ShippingAddress, WalletToken,
    paypal::{BRAND_NAME, amount::Amount, request::Request, text},
};

/// The buyer cannot choose another address at PayPal, since the seller ships to this one.
const OUR_ADDRESS: &str = "SET_PROVIDED_ADDRESS";

pub fn charge(order: Order<'_>, step: &str, wallet: &WalletToken) -> Result<Request, RailError> {
    let source = json!({
        "vault_id": wallet.expose_secret(),
        "experience_context": order.ship_to.map(|_| json!({ "shipping_preference": OUR_ADDRESS })),
        "stored_credential": {
            "payment_initiator": "MERCHANT",
            "usage": "SUBSEQUENT",
            "usage_pattern": "UNSCHEDULED_PREPAID",
        },
    });
    create(order, step, source)
}

pub fn checkout(order: Order<'_>, step: &str, urls: &ReturnUrls) -> Result<Request, RailError> {
    let source = json!({ "experience_context": {
        "brand_name": BRAND_NAME,
        "shipping_preference": if order.ship_to.is_some() { OUR_ADDRESS } else { "NO_SHIPPING" },
        "user_action": "PAY_NOW",
        "return_url": urls.approved,
        "cancel_url": urls.cancelled,
    }});
    create(order, step, source)
}

pub fn capture(order: Order<'_>, order_id: &str) -> Request {
    let request_id = format!("{}-capture-{order_id}", order.purchase_id);
    Request::post(&["v2", "checkout", "orders", order_id, "capture"], request_id, json!({}))
}

pub fn show(order_id: &str) -> Request {
    Request::get(&["v2", "checkout", "orders", order_id])
}

/// Builds the request that creates an order. Each `step` has its own request id, or a charge would
/// replay an abandoned checkout. All steps share one invoice id, so only one of them can pay, even
/// after PayPal has forgotten the request ids.
fn create(order: Order<'_>, step: &str, source: Value) -> Result<Request, RailError> {
    let Order { purchase_id, cart, ship_to } = order;
    let breakdown = breakdown::build(cart)?;
    let total = Amount::new(cart.total())?;
    let items = cart.items.iter().map(|item| line(item, cart.currency));
    let body = json!({
        "intent": "CAPTURE",
        "payment_source": { "paypal": source },
        "purchase_units": [{
            "custom_id": purchase_id,
            "invoice_id": format!("procura-{purchase_id}"),
            "description": text::fit(&cart.seller.name),
            "amount": {
                "currency_code": total.currency_code,
                "value": total.value,
                "breakdown": breakdown,
            },
            "shipping": ship_to.map(shipping),
            "items": items.collect::<Result<Vec<_>, _>>()?,
        }],
    });
    Ok(Request::post(&["v2", "checkout", "orders"], format!("{purchase_id}-{step}"), body))
}

fn line(item: &CartItem, currency: Currency) -> Result<Value, RailError> {
    let sku = text::fit(&item.sku);
    let name = text::fit(&item.title).or_else(|| sku.clone());
    Ok(json!({
        "name": name.as_deref().unwrap_or("Item"),
        "sku": sku,
        "quantity": item.quantity.to_string(),
        "unit_amount": Amount::new(Money::new(item.unit_price_cents, currency))?,
    }))
}

fn shipping(address: &ShippingAddress) -> Value {
    json!({
        "type": "SHIPPING",
        "name": { "full_name": text::fit_in(&address.name, 300) },
        "address": {
            "address_line_1": text::fit_in(&address.street, 300),
            "admin_area_2": text::fit_in(&address.city, 120),
            "admin_area_1": text::fit_in(&address.region, 300),
            "postal_code": text::fit_in(&address.postal_code, 60),
            "country_code": address.country_code,
        },
    })
}
