//! The tools. Each answers as the HTTP route of the same use case does.

use std::sync::Arc;

use procura_engine::{
    Engine, Error, Result,
    id::PurchaseId,
    mandate::Agent,
    purchase::Order,
    x402::{CallOrder, SettlementReport},
};
use rmcp::{
    model::{JsonObject, Tool, ToolAnnotations},
    schemars::{self, JsonSchema},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    agent::{MandateResponse, patience},
    extract::read_json,
};

/// Long enough for an allowed cart to be paid, as a rule.
const PAYMENT_WAIT_SECS: u64 = 10;

const KEY: (&str, &str) = (
    "idempotencyKey",
    "New for each purchase, and the same on a retry, which then buys nothing twice.",
);

pub fn all() -> Vec<Tool> {
    let reads = || ToolAnnotations::new().read_only(true).open_world(false);
    let writes = || ToolAnnotations::new().read_only(false).idempotent(true);
    // Spending cannot be undone, so a client may want to confirm it.
    let spends = || writes().destructive(true).open_world(true);
    vec![
        tool::<Nothing>("get_mandate", "What the person allows you to buy, their preferences, and what is left of the budget and of each limit. With `drawsOnBudget`, a budget above may allow less, and with `stoppedAbove` it allows nothing.")
            .annotate(reads()),
        tool::<Search>("search_catalog", "Up to 20 listings across sellers, best fit first and then cheapest. One that the mandate would block says why, as `forbidden`. `charges`, if present, is what its shop adds to a cart: a discount, shipping for each cart, and tax. Rates are in parts per million, and thresholds count the items at their listed prices.")
            .annotate(reads()),
        keyed_tool::<Order>(
            "propose_purchase",
            "Proposes a cart from one seller, at the catalog's prices plus the shop's charges. ALLOW pays at once. ASK waits for the person: give them approvalUrl. BLOCK says why. `message` says what to do next.",
        )
        .annotate(spends()),
        tool::<Lookup>("get_purchase", "The state of one of your purchases, with its receipt once it is paid.")
            .annotate(reads()),
        keyed_tool::<CallOrder>(
            "pay_for_call",
            "For an API that answered 402 (x402 version 2). On ALLOW, retry your request with paymentHeader as its PAYMENT-SIGNATURE header. On ASK, give the person approvalUrl and wait with get_purchase.",
        )
        .annotate(spends()),
        tool_with::<SettlementReport>(("id", "As pay_for_call gave it."), "report_settlement", "Reports what the API answered to a request that pay_for_call paid for. It frees no budget.")
            .annotate(writes().destructive(false).open_world(false)),
    ]
}

/// `None` if there is no such tool.
pub async fn call(
    engine: &Engine,
    agent: &Agent,
    name: &str,
    arguments: Value,
) -> Result<Option<Value>> {
    Ok(Some(match name {
        "get_mandate" => {
            let Nothing {} = read_json(arguments)?;
            json!(MandateResponse::of(engine, agent).await?)
        }
        "search_catalog" => {
            let Search { query } = read_json(arguments)?;
            json!({ "results": engine.purchases.search(agent, &query).await? })
        }
        "propose_purchase" => {
            let (key, order): (String, _) = split(KEY.0, arguments)?;
            let purchase = engine.purchases.propose(agent, &key, order).await?;
            // Waiting for an approval would keep its link from the person who must give it.
            let wait = if purchase.approval_deadline.is_none() { PAYMENT_WAIT_SECS } else { 0 };
            json!(
                engine
                    .purchases
                    .response(engine.purchases.settled(purchase, patience(wait)).await?)
            )
        }
        "get_purchase" => {
            let Lookup { id, wait } = read_json(arguments)?;
            let purchase = engine.purchases.agent_purchase(agent, &id).await?;
            json!(
                engine
                    .purchases
                    .response(engine.purchases.settled(purchase, patience(wait)).await?)
            )
        }
        "pay_for_call" => {
            let (key, call): (String, _) = split(KEY.0, arguments)?;
            json!(engine.purchases.response(engine.x402.pay_for_call(agent, &key, call).await?))
        }
        "report_settlement" => {
            let (id, report) = split("id", arguments)?;
            json!(
                engine.purchases.response(engine.x402.report_settlement(agent, &id, report).await?)
            )
        }
        _ => return Ok(None),
    }))
}

fn tool<Input: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
    Tool::new(name, description, JsonObject::new()).with_input_schema::<Input>()
}

fn keyed_tool<Body: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
    tool_with::<Body>(KEY, name, description)
}

/// A tool that takes a route's body, and one more argument for what the route has in its path or
/// a header.
fn tool_with<Body: JsonSchema + 'static>(
    (field, about): (&str, &str),
    name: &'static str,
    description: &'static str,
) -> Tool {
    let mut tool = tool::<Body>(name, description);
    let schema = Arc::make_mut(&mut tool.input_schema);
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.insert(field.to_owned(), json!({ "type": "string", "description": about }));
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.push(field.into());
    }
    tool
}

/// Reads the arguments of such a tool: the one extra, and the route's body.
fn split<Extra: From<String>, Body: DeserializeOwned>(
    field: &str,
    mut arguments: Value,
) -> Result<(Extra, Body)> {
    let Some(Value::String(extra)) = arguments.as_object_mut().and_then(|it| it.remove(field))
    else {
        return Err(Error::invalid(field, "is required, as a string"));
    };
    Ok((extra.into(), read_json(arguments)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Words to look for in titles, SKUs and categories.
    query: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Lookup {
    /// As propose_purchase gave it.
    #[schemars(with = "String")]
    id: PurchaseId,
    /// Seconds to wait for approval and payment to settle, up to 30.
    #[serde(default)]
    wait: u64,
}
