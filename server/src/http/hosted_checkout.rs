//! Where Razorpay's own page sends the buyer back to. Its post comes from another site and carries
//! no cookie, so these routes trust only Razorpay's signature.

use axum::{
    Form, Router,
    extract::{Path, State},
    response::Response,
    routing::{get, post},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use procura_app::{Redirect, RequestContext};
use procura_engine::Engine;
use serde::Deserialize;

use crate::http::refusal::HttpRefusal;

pub fn routes() -> Router<Engine> {
    Router::new()
        .route("/pay/{id}/return", post(returned))
        .route("/pay/{id}/cancel", get(cancelled))
}

/// Both are absent after a failed attempt.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Callback {
    razorpay_payment_id: String,
    razorpay_signature: String,
}

async fn returned(
    State(engine): State<Engine>,
    Path(order_id): Path<String>,
    Form(callback): Form<Callback>,
) -> Response {
    let context = RequestContext::anonymous(engine);
    let Callback { razorpay_payment_id: payment_id, razorpay_signature: signature } = callback;
    let paid = async {
        if signature.is_empty() {
            return Err(HttpRefusal::PaymentFailed
                .because("The payment did not go through. You can try again."));
        }
        let purchase =
            context.engine.purchases.confirm_payment(&order_id, &payment_id, &signature).await?;
        let redirect = Redirect::to(format!("/purchases/{}", purchase.id));
        context.await_payment(purchase).await.map(|()| redirect)
    };
    context.redirect(paid.await.unwrap_or_else(|error| pay_page(&order_id).failing(&error)))
}

/// The hold stays, so that the buyer can try again.
async fn cancelled(State(engine): State<Engine>, Path(order_id): Path<String>) -> Response {
    RequestContext::anonymous(engine).redirect(pay_page(&order_id))
}

fn pay_page(order_id: &str) -> Redirect {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_');
    Redirect::to(format!("/pay/{}", utf8_percent_encode(order_id, ESCAPED)))
}
