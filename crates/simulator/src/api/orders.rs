//! Orders v2: create, capture and show.

use axum::http::StatusCode;

use super::{Api, answer::Answer, call::Call, order_request, order_view, problem::Problem};
use crate::{
    Effect,
    books::{Books, Capture, CaptureStatus, HOUR_SECS, Order, Source},
    ids,
};

const REQUEST_ID_LIFE_SECS: i64 = 6 * HOUR_SECS;

pub async fn create(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let mut order = order_request::read(&call.json()?, books.now)?;
    let request = match order.source {
        Source::SavedWallet(_) => call.mandatory_request_id()?,
        _ => call.request_id()?,
    };
    // The bodies are not compared: PayPal answers with the first order, whatever was asked now.
    if let Some(first_id) = books.recall(&request).await?
        && let Some(first) = books.order(&first_id).await?
    {
        return Ok(answer(api, call, StatusCode::OK, &first));
    }
    if let Source::SavedWallet(wallet) = &order.source
        && !books.has_wallet(wallet).await?
    {
        return Err(Problem::with_issue(StatusCode::FORBIDDEN, "PERMISSION_DENIED"));
    }
    refuse_paid_invoice(books, &order).await?;
    let status = match order.source {
        Source::Unnamed => StatusCode::CREATED,
        // PayPal answers 200 here although nothing is replayed.
        Source::PayPal => StatusCode::OK,
        Source::SavedWallet(_) => {
            order.approval.approved_at = Some(books.now);
            order.capture = Some(take_payment(call, books.now)?);
            StatusCode::CREATED
        }
    };
    books.save_order(&order).await?;
    books.remember(&request, &order.id, REQUEST_ID_LIFE_SECS).await?;
    Ok(answer(api, call, status, &order))
}

pub async fn capture(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    call.require_json_type()?;
    let request = call.request_id()?;
    let mut order = books.order(&call.id).await?.ok_or_else(Problem::not_found)?;
    if books.recall(&request).await?.is_some() {
        return Ok(answer(api, call, StatusCode::OK, &order));
    }
    if order.capture.is_some() {
        return Err(Problem::unprocessable("ORDER_ALREADY_CAPTURED"));
    }
    if order.approval.approved_at.is_none() {
        return Err(Problem::unprocessable("ORDER_NOT_APPROVED"));
    }
    refuse_paid_invoice(books, &order).await?;
    order.capture = Some(take_payment(call, books.now)?);
    books.save_order(&order).await?;
    books.remember(&request, &order.id, REQUEST_ID_LIFE_SECS).await?;
    Ok(answer(api, call, StatusCode::CREATED, &order))
}

pub async fn show(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let order = books.order(&call.id).await?.ok_or_else(Problem::not_found)?;
    Ok(Answer::new(StatusCode::OK, order_view::representation(api, &order)))
}

/// The purchase id and the wallet by which a fault can be aimed at this order.
pub fn subjects(order: Order) -> Vec<String> {
    let wallet = match order.source {
        Source::SavedWallet(wallet) => Some(wallet),
        _ => None,
    };
    order.purchase.custom_id.into_iter().chain(wallet).collect()
}

async fn refuse_paid_invoice(books: &mut Books, order: &Order) -> Result<(), Problem> {
    if books.is_invoice_paid(order).await? {
        return Err(Problem::unprocessable("DUPLICATE_INVOICE_ID"));
    }
    Ok(())
}

fn take_payment(call: &Call, now: i64) -> Result<Capture, Problem> {
    let status = match call.effect {
        Some(Effect::InstrumentDeclined) => {
            return Err(Problem::unprocessable("INSTRUMENT_DECLINED"));
        }
        Some(Effect::CaptureDeclined) => CaptureStatus::Declined,
        Some(Effect::CapturePending) => CaptureStatus::Pending,
        _ => CaptureStatus::Completed,
    };
    Ok(Capture { id: ids::resource(), status, created_at: now })
}

fn answer(api: &Api, call: &Call, status: StatusCode, order: &Order) -> Answer {
    let view =
        if call.wants_representation() { order_view::representation } else { order_view::minimal };
    Answer::new(status, view(api, order))
}
