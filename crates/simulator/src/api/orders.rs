//! Orders v2: create, capture, show and track.

use axum::http::StatusCode;

use super::{Api, answer::Answer, call::Call, order_request, order_view, problem::Problem};
use crate::{
    Effect,
    books::{Books, Capture, CaptureStatus, HOUR_SECS, Order, Source},
    ids,
};

const REQUEST_ID_LIFE_SECS: i64 = 6 * HOUR_SECS;
const REVIEW_SECS: i64 = 10;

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
            order.capture = Some(take_payment(books, call).await?);
            StatusCode::CREATED
        }
    };
    books.save_capture(&order).await?;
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
    order.capture = Some(take_payment(books, call).await?);
    books.save_capture(&order).await?;
    books.remember(&request, &order.id, REQUEST_ID_LIFE_SECS).await?;
    Ok(answer(api, call, StatusCode::CREATED, &order))
}

pub async fn show(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let order = books.order(&call.id).await?.ok_or_else(Problem::not_found)?;
    Ok(Answer::new(StatusCode::OK, order_view::representation(api, &order)))
}

pub async fn track(api: &Api, books: &mut Books, call: &Call) -> Result<Answer, Problem> {
    let body = call.json()?;
    let (capture_id, number) =
        (body.at("capture_id").text(50)?, body.at("tracking_number").text(64)?);
    if body.at("carrier").text(64)? == "OTHER" {
        body.at("carrier_name_other").text(64)?;
    }
    let mut order = books.order(&call.id).await?.ok_or_else(Problem::not_found)?;
    let capture = order.capture.as_ref().filter(|capture| capture.id == capture_id);
    if capture.ok_or_else(Problem::not_found)?.status != CaptureStatus::Completed
        || order.returned() > 0
    {
        return Err(Problem::unprocessable("CAPTURE_STATUS_NOT_VALID"));
    }
    if order.tracking_numbers.contains(&number) {
        return Ok(answer(api, call, StatusCode::OK, &order));
    }
    order.tracking_numbers.push(number);
    books.save_order(&order).await?;
    Ok(answer(api, call, StatusCode::CREATED, &order))
}

async fn refuse_paid_invoice(books: &mut Books, order: &Order) -> Result<(), Problem> {
    if books.is_invoice_paid(order).await? {
        return Err(Problem::unprocessable("DUPLICATE_INVOICE_ID"));
    }
    Ok(())
}

async fn take_payment(books: &mut Books, call: &Call) -> Result<Capture, Problem> {
    let id = ids::resource();
    let status = match call.effect {
        Some(Effect::InstrumentDeclined) => {
            return Err(Problem::unprocessable("INSTRUMENT_DECLINED"));
        }
        Some(Effect::CaptureDeclined) => CaptureStatus::Declined,
        Some(Effect::CapturePending) => CaptureStatus::Pending,
        Some(Effect::CaptureReviewed) => {
            books.set_timer(&id, REVIEW_SECS).await?;
            CaptureStatus::Pending
        }
        _ => CaptureStatus::Completed,
    };
    Ok(Capture { id, status, created_at: books.now })
}

fn answer(api: &Api, call: &Call, status: StatusCode, order: &Order) -> Answer {
    let view =
        if call.wants_representation() { order_view::representation } else { order_view::minimal };
    Answer::new(status, view(api, order))
}
