//! Routes for the holder of an agent token.

use std::time::Duration;

use axum::{
    Json,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
};
use procura_engine::{
    Engine, Error,
    catalog::SearchHit,
    id::PurchaseId,
    mandate::{Agent, StoppedAbove},
    purchase::{LimitStanding, Nonce, Order, Purchase, PurchaseResponse},
};
use procura_gate::{MandateStatus, Policy, Verdict};
use procura_proof::Digest;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    error::ApiError,
    extract::{Bearer, Body, Query},
    routes::Answer,
};

const MAX_WAIT_SECS: u64 = 30;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Seconds to wait for approval and payment to settle. More than 30 counts as 30.
    wait: Option<u64>,
}

impl Wait {
    fn patience(&self) -> Duration {
        patience(self.wait.unwrap_or(0))
    }
}

pub fn patience(secs: u64) -> Duration {
    Duration::from_secs(secs.min(MAX_WAIT_SECS))
}

/// Proposes a cart. The same key and body always give the same purchase.
#[utoipa::path(post, path = "/purchase", security(("agentToken" = [])), request_body = Order,
    params(Wait, ("Idempotency-Key" = String, Header, description = "New for each purchase, and the same on a retry")),
    responses(
        (status = 201, description = "ALLOW", body = PurchaseResponse),
        (status = 202, description = "ASK: held for the buyer", body = PurchaseResponse),
        (status = 403, description = "BLOCK. A missing or refused closed mandate gets an Error instead", body = PurchaseResponse),
        (status = 400, description = "The request is malformed", body = ApiError),
        (status = 401, description = "No valid token", body = ApiError),
        (status = 422, description = "The key was used with another body", body = ApiError),
    ),
)]
pub async fn propose(
    State(engine): State<Engine>,
    Bearer(agent): Bearer,
    Query(wait): Query<Wait>,
    headers: HeaderMap,
    Body(order): Body<Order>,
) -> Result<(StatusCode, Json<PurchaseResponse>), ApiError> {
    let purchase = engine.purchases.propose(&agent, idempotency_key(&headers)?, order).await?;
    decided(&engine, purchase, &wait).await
}

pub(crate) fn idempotency_key(headers: &HeaderMap) -> Result<&str, Error> {
    let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok());
    key.ok_or_else(|| Error::invalid("Idempotency-Key", "is a required header, in ASCII"))
}

pub(crate) async fn decided(
    engine: &Engine,
    purchase: Purchase,
    wait: &Wait,
) -> Result<(StatusCode, Json<PurchaseResponse>), ApiError> {
    let purchase = engine.purchases.settled(purchase, wait.patience()).await?;
    let status = match purchase.verdict() {
        Verdict::Allow => StatusCode::CREATED,
        Verdict::Ask => StatusCode::ACCEPTED,
        Verdict::Block => StatusCode::FORBIDDEN,
    };
    Ok((status, Json(engine.purchases.response(purchase))))
}

/// One of this agent's purchases.
#[utoipa::path(get, path = "/purchase/{id}", security(("agentToken" = [])), params(("id" = String, Path), Wait), responses(
    (status = 200, description = "The purchase", body = PurchaseResponse),
    (status = 404, description = "Not one of this agent's", body = ApiError),
))]
pub async fn purchase(
    State(engine): State<Engine>,
    Bearer(agent): Bearer,
    Path(id): Path<PurchaseId>,
    Query(wait): Query<Wait>,
) -> Answer<PurchaseResponse> {
    let purchase = engine
        .purchases
        .settled(engine.purchases.agent_purchase(&agent, &id).await?, wait.patience())
        .await?;
    Ok(Json(engine.purchases.response(purchase)))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = MandateStanding)]
pub struct MandateResponse {
    mandate_id: String,
    status: MandateStatus,
    mandate_jws: String,
    /// The SHA-256 of `mandateJws`, which a closed mandate is bound to.
    mandate_hash: String,
    policy: Policy,
    readback: String,
    spent_cents: i64,
    held_cents: i64,
    /// Of this mandate alone. A budget above may have less left.
    remaining_cents: i64,
    /// The rules of a budget above also decide each cart. Its figures are never given.
    draws_on_budget: bool,
    /// Set while a budget above blocks every cart.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_above: Option<StoppedAbove>,
    /// When the budget starts afresh. Absent if it never does.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    resets_at: Option<String>,
    /// Every limit beside the budget, with what is left of it.
    limits: Vec<LimitStanding>,
    /// Set while the mandate has not started, or is outside its days or hours.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_now: Option<String>,
    /// The person's wishes. Follow them: no rule checks that you do.
    preferences: Vec<String>,
}

/// The agent's mandate, and what is left of this period's budget and of each limit.
#[utoipa::path(get, path = "/mandate", security(("agentToken" = [])), responses((status = 200, description = "The mandate", body = MandateResponse)))]
pub async fn mandate(
    State(engine): State<Engine>,
    Bearer(agent): Bearer,
) -> Answer<MandateResponse> {
    Ok(Json(MandateResponse::of(&engine, &agent).await?))
}

/// A nonce for one closed mandate. It lasts five minutes.
#[utoipa::path(post, path = "/nonce", security(("agentToken" = [])), responses((status = 200, description = "The nonce", body = Nonce)))]
pub async fn nonce(State(engine): State<Engine>, Bearer(agent): Bearer) -> Answer<Nonce> {
    Ok(Json(engine.purchases.nonce(&agent).await?))
}

impl MandateResponse {
    pub async fn of(engine: &Engine, agent: &Agent) -> Result<Self, Error> {
        let mandate = agent.mandate().clone();
        let budget = engine.purchases.budget(&mandate).await?;
        let stopped_above = engine.mandates.stopped_above(&mandate).await?;
        let limits = engine.purchases.limit_standings(&mandate).await?;
        let not_now = mandate.why_not_now(engine.now())?;
        let status = engine.mandates.status_in_effect(&mandate).await?;
        let terms = mandate.current.claims.terms;
        Ok(Self {
            mandate_hash: Digest::of(&mandate.current.jws).to_string(),
            mandate_id: mandate.id.to_string(),
            status,
            mandate_jws: mandate.current.jws,
            resets_at: budget.period.map(|period| period.end.to_string()),
            limits,
            not_now,
            preferences: terms.policy.preferences.clone(),
            policy: terms.policy,
            readback: terms.readback,
            spent_cents: budget.spent_cents.0,
            held_cents: budget.held_cents.0,
            remaining_cents: budget.remaining_cents.0,
            draws_on_budget: mandate.depth > 0,
            stopped_above,
        })
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Words to look for in titles, SKUs, categories and descriptions.
    #[serde(default)]
    q: String,
}

#[derive(Serialize, ToSchema)]
pub struct SearchResults {
    results: Vec<SearchHit>,
}

/// Up to 20 listings across sellers, best fit first and then cheapest.
#[utoipa::path(get, path = "/api/catalog/search", security(("agentToken" = [])), params(Search), responses((status = 200, description = "The listings", body = SearchResults)))]
pub async fn search(
    State(engine): State<Engine>,
    Bearer(agent): Bearer,
    Query(Search { q }): Query<Search>,
) -> Answer<SearchResults> {
    Ok(Json(SearchResults { results: engine.purchases.search(&agent, &q).await? }))
}
