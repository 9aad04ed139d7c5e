//! Mounts the Leptos pages and their server functions.

use axum::{
    Form, Router,
    extract::{FromRequest, Request},
    http::{Method, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use leptos::prelude::{LeptosOptions, provide_context};
use leptos_axum::{LeptosRoutes, generate_route_list, render_app_async_with_context};
use procura_api::{error::ApiError, retry_later::wants_page};
use procura_app::{App, AppState, VerifyForm, review_url, shell};
use procura_gate::PolicyForm;
use serde::de::DeserializeOwned;

pub fn routes(site: &AppState, options: LeptosOptions) -> Router {
    let [for_context, for_shell, for_verify, for_review, for_fallback] =
        std::array::from_fn(|_| site.clone());
    Router::new()
        .leptos_routes_with_context(
            &options,
            generate_route_list(App),
            move || provide_context(for_context.clone()),
            move || shell(for_shell.clone()),
        )
        .route("/verify", post(move |request| verify_on_server(for_verify, request)))
        .route("/mandates/review", post(move |request| review_draft(for_review, request)))
        .fallback(move |request| not_found(for_fallback, request))
        .with_state(options)
}

/// Where the verify form lands when the browser has no wasm to check it with.
async fn verify_on_server(site: AppState, request: Request) -> Result<Response, ApiError> {
    let (form, request) = posted::<VerifyForm>(request).await?;
    Ok(render(site, Some(form), request).await)
}

/// Where the mandate editor lands. A form that fits in a URL moves there, so that Back and Reload
/// work. A longer one is answered in place.
async fn review_draft(site: AppState, request: Request) -> Result<Response, ApiError> {
    let (mut form, request) = posted::<PolicyForm>(request).await?;
    if request.uri().query() == Some("edit=1") {
        form.set("edit", "1");
    }
    Ok(match review_url(&form) {
        Some(url) => Redirect::to(&url).into_response(),
        None => render(site, Some(form), request).await,
    })
}

/// The form, and the request without its body.
async fn posted<T: DeserializeOwned>(request: Request) -> Result<(T, Request), ApiError> {
    let (parts, body) = request.into_parts();
    let form = Form::from_request(Request::from_parts(parts.clone(), body), &()).await;
    let Form(form) =
        form.map_err(|it| ApiError::new(it.status(), "invalid_request", it.body_text()))?;
    Ok((form, Request::from_parts(parts, Default::default())))
}

async fn not_found(site: AppState, request: Request) -> Response {
    if wants_page(request.headers()) && request.method() == Method::GET {
        return render(site, None::<()>, request).await;
    }
    ApiError::new(StatusCode::NOT_FOUND, "not_found", "No such route. /openapi.json lists them.")
        .into_response()
}

/// The page finds `posted` in its context.
pub async fn render(
    site: AppState,
    posted: Option<impl Clone + Send + Sync + 'static>,
    request: Request,
) -> Response {
    let for_shell = site.clone();
    let context = move || {
        provide_context(site.clone());
        if let Some(form) = posted.clone() {
            provide_context(form);
        }
    };
    render_app_async_with_context(context, move || shell(for_shell.clone()))(request).await
}
