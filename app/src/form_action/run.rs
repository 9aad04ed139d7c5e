//! Running an action, and answering with a redirect or with JSON.

use axum::http::HeaderMap;
use leptos::prelude::ServerFnError;
use procura_api::{error::status_of, retry_later::wants_page};
use procura_engine::{Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    layout::{
        problem::error_in_words,
        shell::{current_request, respond_with},
    },
    request_context::{Redirect, RequestContext},
};

pub type Reply = Result<Value, ServerFnError>;

/// Runs a form's action and redirects. A refusal goes back to the form's page as a notice, or to
/// a caller that is not a browser as JSON with its status.
pub async fn form_action<F: Future<Output = Result<Redirect>>>(
    action: impl FnOnce(RequestContext) -> F,
) -> Reply {
    let (context, headers) = request_context().await?;
    let from_form = wants_page(&headers);
    let redirect = match action(context.clone()).await {
        Ok(redirect) => redirect,
        Err(error) if from_form => Redirect::back().failing(&error),
        Err(error) => return Ok(refuse(&context, &error)),
    };
    respond_with(Some(redirect.status), context.leave(redirect));
    Ok(Value::Null)
}

/// Runs a step of the passkey ceremony, which the script calls for its JSON.
pub async fn json_action<T: Serialize, F: Future<Output = Result<T>>>(
    action: impl FnOnce(RequestContext) -> F,
) -> Reply {
    let (context, _) = request_context().await?;
    match action(context.clone()).await {
        Ok(answer) => {
            respond_with(None, context.cookie_headers());
            Ok(serde_json::to_value(answer)?)
        }
        Err(error) => Ok(refuse(&context, &error)),
    }
}

pub async fn request_context() -> Result<(RequestContext, HeaderMap), ServerFnError> {
    let (site, request) = current_request().ok_or_else(|| ServerFnError::new("no request"))?;
    let context = RequestContext::new(site.engine, &request.headers).await;
    Ok((context.map_err(|error| ServerFnError::new(error.public_message()))?, request.headers))
}

pub fn refuse(context: &RequestContext, error: &Error) -> Value {
    let (status, code) = status_of(error);
    respond_with(Some(status), context.cookie_headers());
    json!({ "error": { "code": code, "message": error_in_words(error) } })
}

/// A hidden field that holds JSON.
pub fn json_field<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|cause| Error::invalid(name, format!("cannot be read: {cause}")))
}

/// The field that the passkey script fills in. It stays empty if the script did not run.
pub fn assertion_field(text: &str) -> Result<Option<procura_proof::passkey::Assertion>> {
    (!text.is_empty()).then(|| json_field("assertion", text)).transpose()
}
