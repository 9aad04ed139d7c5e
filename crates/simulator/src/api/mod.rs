//! PayPal's REST API. Every request takes one path: token check, fault, one transaction, answer.

mod answer;
mod call;
mod field;
mod oauth;
mod order_request;
mod order_view;
mod orders;
mod problem;
mod server;
mod vault;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::{
    Router,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{MethodFilter, on},
};
use url::Url;

pub use self::server::serve;
use self::{answer::Answer, call::Call, oauth::OAuth, problem::Problem, server::hang_up};
use crate::{
    Effect, Operation,
    books::{Books, Store},
    fault::Faults,
};

pub struct Api {
    pub store: Store,
    pub oauth: OAuth,
    pub url: Url,
    public_origin: Url,
    faults: Mutex<Faults>,
}

const ROUTES: [(MethodFilter, &str, Operation); 8] = [
    (MethodFilter::POST, "/v1/oauth2/token", Operation::AccessToken),
    (MethodFilter::POST, "/v2/checkout/orders", Operation::CreateOrder),
    (MethodFilter::GET, "/v2/checkout/orders/{id}", Operation::GetOrder),
    (MethodFilter::POST, "/v2/checkout/orders/{id}/capture", Operation::Capture),
    (MethodFilter::POST, "/v3/vault/setup-tokens", Operation::CreateSetupToken),
    (MethodFilter::GET, "/v3/vault/setup-tokens/{id}", Operation::GetSetupToken),
    (MethodFilter::POST, "/v3/vault/payment-tokens", Operation::CreateWallet),
    (MethodFilter::DELETE, "/v3/vault/payment-tokens/{id}", Operation::DeleteWallet),
];

fn router(api: Arc<Api>) -> Router {
    let mut router = Router::new();
    for (method, path, operation) in ROUTES {
        let handler = move |State(api): State<Arc<Api>>, call: Call| async move {
            api.respond(operation, call).await.into_response()
        };
        router = router.route(path, on(method, handler));
    }
    router.with_state(api)
}

impl Api {
    pub fn new(store: Store, url: Url, public_origin: Url) -> Self {
        Self { store, oauth: OAuth::new(), url, public_origin, faults: Mutex::default() }
    }

    pub fn faults(&self) -> MutexGuard<'_, Faults> {
        self.faults.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn respond(&self, route: Operation, mut call: Call) -> Result<Response, Problem> {
        let is_charge = route == Operation::CreateOrder && call.wallet().is_some();
        let operation = if is_charge { Operation::Charge } else { route };
        self.faults().count_request(operation);

        let mut books = self.store.begin().await?;
        if operation != Operation::AccessToken {
            self.oauth.check(&call, books.now)?;
        }
        let subjects = subjects(&mut books, operation, &call).await?;
        call.effect = self.faults().take(operation, subjects);
        match call.effect {
            Some(Effect::LoseRequest) => return Ok(hang_up()),
            Some(Effect::RateLimit) => return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS)),
            Some(Effect::ServerErrorBefore) => {
                return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE));
            }
            Some(Effect::ExpireToken) => return Err(self.oauth.revoke()),
            _ => {}
        }

        let outcome = self.act(&mut books, operation, &call).await;
        if outcome.is_ok() {
            books.commit().await?;
        }
        match call.effect {
            Some(Effect::LoseReply) => Ok(hang_up()),
            Some(Effect::EmptyReply) => Ok(outcome.into_response().status().into_response()),
            Some(Effect::ServerErrorAfter) => Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR)),
            Some(Effect::Conflict) => {
                Err(Problem::with_issue(StatusCode::CONFLICT, "PREVIOUS_REQUEST_IN_PROGRESS"))
            }
            _ => Ok(outcome.into_response()),
        }
    }

    async fn act(
        &self,
        books: &mut Books,
        operation: Operation,
        call: &Call,
    ) -> Result<Answer, Problem> {
        match operation {
            Operation::AccessToken => self.oauth.grant(call, books.now),
            Operation::CreateSetupToken => vault::create_setup(self, books, call).await,
            Operation::GetSetupToken => vault::show_setup(self, books, call).await,
            Operation::CreateWallet => vault::create_wallet(self, books, call).await,
            Operation::DeleteWallet => vault::delete_wallet(books, call).await,
            Operation::Charge | Operation::CreateOrder => orders::create(self, books, call).await,
            Operation::Capture => orders::capture(self, books, call).await,
            Operation::GetOrder => orders::show(self, books, call).await,
        }
    }

    fn href(&self, path: &str) -> String {
        format!("{}{path}", self.url.origin().ascii_serialization())
    }
}

/// The purchase and the wallet that a request concerns, for faults that are aimed at one.
async fn subjects(
    books: &mut Books,
    operation: Operation,
    call: &Call,
) -> Result<Vec<String>, Problem> {
    Ok(match operation {
        Operation::Charge | Operation::CreateOrder => {
            call.purchase_id().into_iter().chain(call.wallet()).map(str::to_owned).collect()
        }
        Operation::Capture | Operation::GetOrder => {
            books.order(&call.id).await?.map(orders::subjects).unwrap_or_default()
        }
        Operation::DeleteWallet => vec![call.id.clone()],
        _ => Vec::new(),
    })
}
