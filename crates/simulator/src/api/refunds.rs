//! Payments v2: show a capture, refund it, and show a refund.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{
    Api,
    answer::{Answer, link},
    call::Call,
    order_view,
    problem::Problem,
};
use crate::{
    Effect,
    books::{Books, HOUR_SECS, Order, Refund, RefundStatus},
};

const REQUEST_ID_LIFE_SECS: i64 = 45 * 24 * HOUR_SECS;

pub async fn show_capture(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let order = books.order_with(&call.id).await?;
    let capture = order.capture.as_ref().filter(|it| it.id == call.id);
    let capture = capture.ok_or_else(Problem::not_found)?;
    Ok(Answer::new(StatusCode::OK, order_view::capture(api, &order, capture)))
}

pub async fn create(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let (body, request) = (call.json()?, call.request_id()?);
    let mut order = books.order_with(&call.id).await?;
    let first = books.recall(&request).await?;
    if let Some(first) = order.refunds.iter().find(|it| Some(&it.id) == first.as_ref()) {
        return Ok(answer(api, call, StatusCode::OK, &order, first));
    }
    let invoice_id = body.at("invoice_id").optional_text(127)?;
    if invoice_id.is_some() && order.refunds.iter().any(|it| it.invoice_id == invoice_id) {
        return Err(Problem::unprocessable("DUPLICATE_INVOICE_ID"));
    }
    let hundredths = match body.at("amount") {
        amount if amount.is_present() => {
            let amount = amount.money()?;
            if amount.currency != order.purchase.total.currency {
                return Err(Problem::unprocessable("REFUND_CAPTURE_CURRENCY_MISMATCH"));
            }
            amount.hundredths
        }
        _ => order.refundable(),
    };
    if let Some(code) = order.refund_obstacle(hundredths) {
        return Err(Problem::unprocessable(code));
    }
    let status = match call.effect {
        Some(Effect::InsufficientFunds) => {
            return Err(Problem::unprocessable("REFUND_FAILED_INSUFFICIENT_FUNDS"));
        }
        Some(Effect::RefundPending) => RefundStatus::Pending,
        _ => RefundStatus::Completed,
    };
    let refund = books.add_refund(&mut order, hundredths, invoice_id, status).await?;
    books.remember(&request, &refund.id, REQUEST_ID_LIFE_SECS).await?;
    Ok(answer(api, call, StatusCode::CREATED, &order, &refund))
}

pub async fn show(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let order = books.order_with(&call.id).await?;
    let refund = order.refunds.iter().find(|it| it.id == call.id).ok_or_else(Problem::not_found)?;
    Ok(Answer::new(StatusCode::OK, view(api, &order, refund)))
}

pub fn view(api: &Api, order: &Order, refund: &Refund) -> Value {
    let capture_id = order.capture.as_ref().map_or("", |capture| &capture.id);
    json!({
        "id": refund.id,
        "status": refund.status,
        "status_details": (refund.status != RefundStatus::Completed).then(|| json!({ "reason": "ECHECK" })),
        "amount": order.purchase.total.part(refund.hundredths).json(),
        "invoice_id": refund.invoice_id,
        "links": [link("up", "GET", &api.href(&format!("/v2/payments/captures/{capture_id}")))],
    })
}

fn answer(api: &Api, call: &Call, status: StatusCode, order: &Order, refund: &Refund) -> Answer {
    let minimal = json!({ "id": refund.id, "status": refund.status });
    Answer::new(
        status,
        if call.wants_representation() { view(api, order, refund) } else { minimal },
    )
}
