//! Routes for the holder of a seller token. Repeating a POST changes nothing more.

use axum::{
    Json,
    extract::{Path, State},
    http::HeaderMap,
};
use procura_engine::{Engine, Error, Seat, SellerOrderAnswer};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    Answer,
    extract::{Body, Query, SellerBearer},
};
use crate::http::refusal::Refusal;

const PAGE_SIZE: u32 = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct After {
    /// The `seq` or the `id` of the last order seen.
    #[serde(default)]
    after: String,
}

#[derive(Serialize, ToSchema)]
pub struct Orders {
    orders: Vec<SellerOrderAnswer>,
    /// The `after` of the next call.
    next: u64,
}

/// Up to 100 paid orders, oldest first.
#[utoipa::path(get, path = "/api/seller/orders", security(("sellerToken" = [])), params(After), responses((status = 200, description = "The orders", body = Orders)))]
pub async fn orders(
    State(engine): State<Engine>,
    SellerBearer(seat): SellerBearer,
    Query(After { after }): Query<After>,
) -> Answer<Orders> {
    let after = match after.parse() {
        Ok(seq) => seq,
        Err(_) if after.is_empty() => 0,
        Err(_) => engine.seller_order(&seat, &after).await?.sale.seq,
    };
    let orders = engine.orders_after(&seat, after, PAGE_SIZE).await?;
    let next = orders.last().map_or(after, |order| order.sale.seq);
    let orders =
        orders.into_iter().map(|order| engine.order_answer(order)).collect::<Result<_, _>>()?;
    Ok(Json(Orders { orders, next }))
}

/// One order, with where its money stands.
#[utoipa::path(get, path = "/api/seller/orders/{id}", security(("sellerToken" = [])), params(("id" = String, Path)), responses(
    (status = 200, description = "The order", body = SellerOrderAnswer),
    (status = 404, description = "Not one of this seller's", body = Refusal),
))]
pub async fn order(
    State(engine): State<Engine>,
    SellerBearer(seat): SellerBearer,
    Path(id): Path<String>,
) -> Answer<SellerOrderAnswer> {
    current(&engine, &seat, &id).await
}

/// Accepts the order, which queues its payout.
#[utoipa::path(post, path = "/api/seller/orders/{id}/accept", security(("sellerToken" = [])), params(("id" = String, Path)), responses(
    (status = 200, description = "Accepted, now or earlier", body = SellerOrderAnswer),
    (status = 409, description = "It was rejected or refunded", body = Refusal),
))]
pub async fn accept(
    State(engine): State<Engine>,
    SellerBearer(seat): SellerBearer,
    Path(id): Path<String>,
    _: Body<NoFields>,
) -> Answer<SellerOrderAnswer> {
    engine.accept_order(&seat, &id).await?;
    current(&engine, &seat, &id).await
}

/// Rejects the order, which refunds the buyer.
#[utoipa::path(post, path = "/api/seller/orders/{id}/reject", security(("sellerToken" = [])), params(("id" = String, Path)), responses(
    (status = 200, description = "Rejected, now or earlier", body = SellerOrderAnswer),
    (status = 409, description = "It was accepted or refunded", body = Refusal),
))]
pub async fn reject(
    State(engine): State<Engine>,
    SellerBearer(seat): SellerBearer,
    Path(id): Path<String>,
    _: Body<NoFields>,
) -> Answer<SellerOrderAnswer> {
    engine.reject_order(&seat, &id).await?;
    current(&engine, &seat, &id).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Tracking {
    carrier: String,
    tracking_number: String,
}

/// Gives an accepted order's tracking number to the buyer and to PayPal.
#[utoipa::path(post, path = "/api/seller/orders/{id}/tracking", security(("sellerToken" = [])), params(("id" = String, Path)), request_body = Tracking, responses(
    (status = 200, description = "Saved", body = SellerOrderAnswer),
    (status = 409, description = "The order is not accepted", body = Refusal),
))]
pub async fn tracking(
    State(engine): State<Engine>,
    SellerBearer(seat): SellerBearer,
    Path(id): Path<String>,
    Body(body): Body<Tracking>,
) -> Answer<SellerOrderAnswer> {
    engine.add_tracking(&seat, &id, &body.carrier, &body.tracking_number).await?;
    current(&engine, &seat, &id).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RefundRequest {
    /// Without it, all that is left is refunded.
    amount_cents: Option<i64>,
}

/// Refunds all or part of an accepted order.
#[utoipa::path(post, path = "/api/seller/orders/{id}/refund", security(("sellerToken" = [])), request_body = RefundRequest,
    params(("id" = String, Path), ("Idempotency-Key" = Option<String>, Header, description = "Required with an amount")),
    responses(
        (status = 200, description = "The refund is promised", body = SellerOrderAnswer),
        (status = 400, description = "More than is left", body = Refusal),
        (status = 409, description = "The order is not accepted, or is disputed", body = Refusal),
        (status = 422, description = "The key was used with another amount", body = Refusal),
    ),
)]
pub async fn refund(
    State(engine): State<Engine>,
    SellerBearer(seat): SellerBearer,
    Path(id): Path<String>,
    headers: HeaderMap,
    Body(body): Body<RefundRequest>,
) -> Answer<SellerOrderAnswer> {
    let key = headers.get("idempotency-key").map(|key| key.to_str()).transpose();
    let key = key.map_err(|_| Error::invalid("Idempotency-Key", "must be ASCII"))?;
    engine.refund_order(&seat, &id, body.amount_cents, key).await?;
    current(&engine, &seat, &id).await
}

async fn current(engine: &Engine, seat: &Seat, id: &str) -> Answer<SellerOrderAnswer> {
    Ok(Json(engine.order_answer(engine.seller_order(seat, id).await?)?))
}
