//! The labelled stand-in for Checkout: a script with Razorpay's interface, and the form it frames.

use axum::{
    Form, Router,
    extract::{Query, State},
    http::{
        StatusCode,
        header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
    routing::get,
};
use maud::{Markup, html};
use serde::Deserialize;

use super::{Attempt, RazorpaySimulator};
use crate::{
    SimulatorError,
    pages::{page, view},
};

pub const SCRIPT_PATH: &str = "/simulator/razorpay/checkout.js";
const FORM_PATH: &str = "/simulator/razorpay/checkout";
const STYLESHEET_PATH: &str = "/simulator/razorpay/style.css";
const FRAMED_BY_US: &str = "default-src 'self'; frame-ancestors 'self'; form-action 'self'";
const BANK_DELAY_SECS: u32 = 10;

#[derive(Deserialize)]
struct Which {
    #[serde(default)]
    order_id: String,
}

#[derive(Deserialize)]
struct Pressed {
    choice: Choice,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Pay,
    Authorise,
    Silent,
    Fail,
    Late,
}

pub fn router(simulator: RazorpaySimulator) -> Router {
    let file = |kind: &'static str, text: &'static str| {
        get(move || std::future::ready(([(CONTENT_TYPE, kind)], text)))
    };
    let show = |State(simulator), Query(which)| visit(simulator, which, None);
    let act = |State(simulator), Query(which), Form(Pressed { choice })| {
        visit(simulator, which, Some(choice))
    };
    Router::new()
        .route(SCRIPT_PATH, file("text/javascript", include_str!("checkout.js")))
        .route(STYLESHEET_PATH, file("text/css", include_str!("../pages/style.css")))
        .route(FORM_PATH, get(show).post(act))
        .with_state(simulator)
}

async fn visit(simulator: RazorpaySimulator, which: Which, choice: Option<Choice>) -> Response {
    let (status, (heading, content)) = match respond(&simulator, &which.order_id, choice).await {
        Ok(shown) => (StatusCode::OK, shown),
        Err(SimulatorError::Refused(_)) => (StatusCode::OK, already_paid()),
        Err(SimulatorError::Unknown(_)) => {
            (StatusCode::NOT_FOUND, notice("No such order", "Go back to the shop and start again."))
        }
        Err(error) => {
            tracing::error!(%error, "the Razorpay simulator could not show a page");
            (StatusCode::INTERNAL_SERVER_ERROR, notice("Something went wrong", "Try again."))
        }
    };
    let markup = view::layout_for("Razorpay", STYLESHEET_PATH, &heading, content);
    ([(CONTENT_SECURITY_POLICY, FRAMED_BY_US)], page(status, markup)).into_response()
}

async fn respond(
    simulator: &RazorpaySimulator,
    order_id: &str,
    choice: Option<Choice>,
) -> Result<(String, Markup), SimulatorError> {
    let order = simulator.0.account.store.begin().await?.order_with(order_id).await?;
    let title = format!("Pay {}?", rupees(order.amount));
    let attempt = match choice {
        None if order.paid_by().is_some() => return Ok(already_paid()),
        None => return Ok((title, choices("Choose how this payment turns out."))),
        Some(Choice::Pay | Choice::Silent) => Attempt::Captured,
        Some(Choice::Authorise) => Attempt::Authorised,
        Some(Choice::Fail) => Attempt::Failed,
        Some(Choice::Late) => Attempt::CapturedLate { after_secs: BANK_DELAY_SECS },
    };
    let callback = simulator.pay(&order.id, attempt).await?;
    Ok(match callback.signature {
        None if choice == Some(Choice::Late) => {
            let text =
                format!("The bank was silent. It takes the money in {BANK_DELAY_SECS} seconds.");
            notice("The payment failed", &text)
        }
        None => (title, choices("The payment failed. You can try again.")),
        Some(_) if choice == Some(Choice::Silent) => {
            notice("Paid", "The shop's page is not told. A webhook or its own check must find it.")
        }
        Some(signature) => {
            let content = html! {
                p #callback data-payment=(callback.payment_id) data-signature=(signature) { "Returning to the shop." }
            };
            ("Paid".to_owned(), content)
        }
    })
}

fn choices(lead: &str) -> Markup {
    html! {
        p { (lead) }
        form method="post" {
            div.actions {
                button.primary name="choice" value="pay" { "Pay" }
                button type="button" data-close { "Close" }
            }
            div.actions {
                button name="choice" value="authorise" { "Authorise only" }
                button name="choice" value="silent" { "Pay, with no callback" }
                button name="choice" value="fail" { "Fail" }
                button name="choice" value="late" { "Fail, then pay late" }
            }
        }
    }
}

fn already_paid() -> (String, Markup) {
    notice("Already paid", "There is nothing more to do here.")
}

fn notice(heading: &str, text: &str) -> (String, Markup) {
    (heading.to_owned(), html! { p { (text) } div.actions { button data-close { "Close" } } })
}

/// With the commas of lakhs and crores.
fn rupees(paise: i64) -> String {
    let whole = (paise / 100).to_string();
    let mut text = String::from("₹");
    for (digit, after) in whole.chars().zip((0..whole.len()).rev()) {
        text.push(digit);
        if after >= 3 && after % 2 == 1 {
            text.push(',');
        }
    }
    format!("{text}.{:02}", paise % 100)
}
