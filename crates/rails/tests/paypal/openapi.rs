//! Checks what the client really sends against PayPal's OpenAPI files.

use std::{env, fs, path::PathBuf};

use boon::{Compiler, Draft, Schemas};
use procura_rails::{Disputes, Evidence, PaymentRail, Payouts, Settlement, Shipment, Wallets};
use serde_json::{Value, json};

use crate::{
    relay::{Exchange, Relay},
    rig::{ORDERS, Purchase, Rig},
    settlement::{dollars, payout},
};

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_clients_requests_fit_paypals_specification() {
    let mut rig = Rig::start().await;
    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    let wallet = rig.wallet().await;
    let awkward = Purchase::of("HUF", &[(&"🌶 हल्दी\n".repeat(40), 150_000, 2), ("", 0, 1)]);
    rig.paypal.charge(awkward.order(), &wallet).await.unwrap();
    let purchase = Purchase::new();
    let order_id = rig.approved_order(&purchase).await;
    rig.paypal.capture(purchase.order(), &order_id).await.unwrap();
    rig.paypal.look_up(purchase.order(), &order_id).await.unwrap();
    rig.paypal.unlink_wallet(&wallet).await.unwrap();

    let (orders, vault) = (Specification::orders(), Specification::vault());
    let seen = relay.seen();
    assert_eq!(seen.len(), 8);
    for exchange in &seen {
        let specification = if exchange.path.starts_with(ORDERS) { &orders } else { &vault };
        if let Err(flaw) = specification.check(exchange) {
            panic!("{} {}: {flaw}", exchange.method, exchange.path);
        }
    }

    let charge = seen.iter().find(|exchange| exchange.path == ORDERS).unwrap();
    let spoilers: [fn(&mut Exchange); 8] = [
        |it| it.request["intent"] = json!("SALE"),
        |it| it.request["purchase_units"][0]["invoiceId"] = json!("misspelt"),
        |it| it.request["purchase_units"][0]["amount"]["breakdown"]["items"] = json!({}),
        |it| it.request["purchase_units"][0]["items"][0]["quantity"] = json!(2),
        |it| it.request["purchase_units"][0]["items"][0]["name"] = json!("x".repeat(128)),
        |it| it.request["payment_source"]["paypal"]["stored_credential"]["use"] = json!("FIRST"),
        |it| drop(it.headers.insert("paypal-request-id", "x".repeat(109).parse().unwrap())),
        |it| it.path.push_str("/A1/pay"),
    ];
    for (index, spoil) in spoilers.iter().enumerate() {
        let mut wrong = charge.clone();
        spoil(&mut wrong);
        assert!(orders.check(&wrong).is_err(), "wrong request {index} passed");
    }
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn the_requests_after_a_capture_fit_it_too() {
    let mut rig = Rig::start().await;
    let ((purchase, capture), wallet) = (rig.paid().await, rig.wallet().await);
    let relay = Relay::insert(&mut rig, Exchange::pass).await;
    let (paypal, capture_id) = (&rig.paypal, &capture.capture_id);
    let shipments = ["Royal Mail", "Demo Couriers"]
        .map(|carrier| Shipment { carrier: carrier.into(), number: "DC-1".into() });
    for shipment in &shipments {
        paypal.add_tracking(&capture.order_id, capture_id, shipment).await.unwrap();
    }
    let refund = paypal.refund(&purchase.id, capture_id, dollars(100)).await.unwrap();
    paypal.look_up_refund(&refund.id).await.unwrap();
    let batch_id = paypal.pay_out(payout(&purchase, "unclaimed@example.com")).await.unwrap();
    rig.simulator.advance_clock(60).await.unwrap();
    paypal.cancel_payout(&batch_id).await.unwrap();
    let dispute_id = rig.simulator.open_dispute(capture_id, "UNAUTHORISED").await.unwrap();
    paypal.disputes(capture_id).await.unwrap();
    let evidence =
        Evidence { notes: "Delivered [8].", shipment: shipments.last(), pdf: b"%PDF-1.7" };
    paypal.provide_evidence(&dispute_id, evidence).await.unwrap();
    paypal.wallet_exists(&wallet).await.unwrap();
    let webhook = rig.simulator.take_webhooks().await.unwrap().remove(0);
    paypal.verify_event(&webhook.headers, webhook.body.as_bytes()).await.unwrap().unwrap();
    paypal.event_subject(&webhook.body).await.unwrap();

    let specifications = [
        Specification::orders(),
        Specification::vault(),
        Specification::disputes(),
        Specification::webhooks(),
        Specification::closed(load("payments_payment_v2.json")),
        Specification::closed(load("payments_payouts_batch_v1.json")),
    ];
    assert_eq!(relay.seen().len(), 14);
    for exchange in relay.seen() {
        let specification = specifications.iter().find(|it| it.operation(&exchange).is_some());
        let checked = specification.map(|it| it.check(&exchange));
        assert_eq!(checked, Some(Ok(())), "{} {}", exchange.method, exchange.path);
    }
}

struct Specification(Value);

impl Specification {
    fn orders() -> Self {
        let mut document = load("checkout_orders_v2.json");
        // Real, but newer than the file.
        document["components"]["schemas"]["paypal_wallet"]["properties"]["stored_credential"] = json!({
            "required": ["payment_initiator"],
            "properties": {
                "payment_initiator": { "enum": ["CUSTOMER", "MERCHANT"] },
                "usage": { "enum": ["FIRST", "SUBSEQUENT", "DERIVED"] },
                "usage_pattern": { "pattern": "^[0-9A-Z_]+$" },
            },
        });
        // The call has no `transaction_id` or `status`, and takes `OTHER` as a carrier.
        let schemas = &mut document["components"]["schemas"];
        schemas["shipment_tracker"]["required"] = json!(["tracking_number", "carrier"]);
        schemas["shipment_carrier"]["enum"].as_array_mut().unwrap().push(json!("OTHER"));
        Self::closed(document)
    }

    fn disputes() -> Self {
        let mut document = load("customer_disputes_v1.json");
        // The file leaves out the `input` part, which is a list of its `evidence` schema.
        let evidence =
            json!({ "$ref": "#/components/schemas/evidence", "unevaluatedProperties": false });
        let input = json!({ "required": ["evidences"], "properties": { "evidences": { "items": evidence } } });
        document["paths"]["/v1/customer/disputes/{id}/provide-evidence"]["post"]["requestBody"]["content"]
            ["application/json"] = json!({ "schema": input });
        Self::closed(document)
    }

    fn webhooks() -> Self {
        let mut document = load("notifications_webhooks_v1.json");
        let fields =
            &mut document["components"]["schemas"]["verify_webhook_signature"]["properties"];
        // The event is PayPal's own, and the two patterns need a look-ahead.
        fields["webhook_event"] = json!({ "type": "object", "additionalProperties": true });
        for name in ["transmission_id", "transmission_sig"] {
            fields[name].as_object_mut().unwrap().remove("pattern");
        }
        Self::closed(document)
    }

    fn vault() -> Self {
        let mut document = load("vault_payment_tokens_v3.json");
        // The file forgets the only type that the exchange of a setup token can use.
        document["components"]["schemas"]["token_id_request"]["properties"]["type"]["enum"] =
            json!(["SETUP_TOKEN"]);
        Self::closed(document)
    }

    fn closed(mut document: Value) -> Self {
        document["components"]["schemas"].as_object_mut().unwrap().values_mut().for_each(tighten);
        Self(document)
    }

    fn check(&self, exchange: &Exchange) -> Result<(), String> {
        let (operation, id) = self.operation(exchange).ok_or("no such operation")?;
        let mut query: Vec<_> = exchange.path.split(['?', '&']).skip(1).collect();
        for reference in operation["parameters"].as_array().into_iter().flatten() {
            let pointer = reference["$ref"].as_str().map(|to| to.trim_start_matches('#'));
            let parameter = pointer.map_or(reference, |pointer| self.0.pointer(pointer).unwrap());
            let name = parameter["name"].as_str().unwrap();
            query.retain(|pair| !pair.starts_with(&format!("{name}=")));
            let given = if parameter["in"] == "path" { id } else { exchange.header(name) };
            if !given.is_empty() {
                self.validate(&parameter["schema"], &json!(given))?;
            } else if parameter["required"] == true {
                return Err(format!("{name} is missing"));
            }
        }
        if let Some(unknown) = query.first() {
            return Err(format!("{unknown} is no parameter"));
        }
        match operation["requestBody"]["content"]["application/json"].get("schema") {
            Some(schema) => self.validate(schema, &exchange.request),
            None if exchange.request.is_null() => Ok(()),
            None => Err("the operation takes no body".to_owned()),
        }
    }

    /// The operation, and what stands for `{id}` in its path.
    fn operation<'a>(&self, exchange: &'a Exchange) -> Option<(&Value, &'a str)> {
        let parts: Vec<_> = exchange.path.split('?').next()?.split('/').collect();
        let fits = |template: &str| {
            let mut pairs = template.split('/').zip(&parts);
            template.split('/').count() == parts.len()
                && pairs.all(|(wanted, part)| wanted == *part || wanted.starts_with('{'))
        };
        let (_, methods) = self.0["paths"].as_object()?.iter().find(|(path, _)| fits(path))?;
        Some((methods.get(exchange.method.as_str().to_lowercase())?, parts.get(4).unwrap_or(&"")))
    }

    fn validate(&self, schema: &Value, value: &Value) -> Result<(), String> {
        let root = json!({
            "allOf": [schema],
            "unevaluatedProperties": false,
            "components": self.0["components"],
        });
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.set_default_draft(Draft::V2019_09);
        compiler.add_resource("urn:paypal", root).unwrap();
        let index = compiler.compile("urn:paypal", &mut schemas).unwrap();
        schemas.validate(value, index).map_err(|error| format!("{error:#}"))
    }
}

fn load(name: &str) -> Value {
    let shared = PathBuf::from(env::var_os("PROCURA_SHARED_DIR").expect("PROCURA_SHARED_DIR"));
    let path = shared.join("data/paypal-openapi").join(name);
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Turns an OpenAPI 3.0 schema into a JSON Schema that also refuses unknown field names.
fn tighten(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if keywords.contains_key("$ref") {
        keywords.retain(|keyword, _| keyword == "$ref");
    }
    // `\!` is not a legal escape, and means a plain `!`.
    if let Some(Value::String(pattern)) = keywords.get_mut("pattern") {
        *pattern = pattern.replace(r"\!", "!");
    }
    for (keyword, inner) in keywords {
        // An object is closed where it is used: closing a part of an `allOf` would shut out the rest.
        let close = |field: &mut Value| {
            tighten(field);
            field["unevaluatedProperties"] = json!(false);
        };
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(close),
            ("items", item) => close(item),
            ("allOf", Value::Array(parts)) => parts.iter_mut().for_each(tighten),
            _ => {}
        }
    }
}
