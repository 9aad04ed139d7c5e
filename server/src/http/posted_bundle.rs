//! Where the bundle form lands when the browser has no wasm to check it with.

use axum::{
    Router,
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request},
    http::{StatusCode, Uri},
    response::Response,
    routing::post,
};
use procura_app::{BundleCheck, BundleFiles, Place, Site};
use procura_engine::{Error, known_zone};

use super::{pages::render, refusal::Refusal};

/// Anyone may post one, so this also bounds the work that a stranger can ask for.
const MAX_BODY_BYTES: usize = 8 * 1024 * 1024;
const MAX_FILES: usize = 100;
const TOO_LARGE: &str =
    "The server checks up to 100 files of 8 MiB in all. The command line takes any size.";

pub fn routes(site: Site) -> Router {
    let handler = post(move |request| check_on_server(site, request));
    Router::new().route("/verify/bundle", handler.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
}

async fn check_on_server(site: Site, request: Request) -> Result<Response, Refusal> {
    let (mut parts, body) = request.into_parts();
    let checked = match receive(Request::from_parts(parts.clone(), body)).await {
        Ok(files) => {
            let trust = site.engine.audit_log().trust().await?;
            let check = move || files.check(&trust, known_zone, Place::Server);
            tokio::task::spawn_blocking(check).await.map_err(Error::internal)?
        }
        Err(problem) => BundleCheck::refused(problem.to_owned(), Place::Server),
    };
    parts.uri = Uri::from_static("/verify");
    Ok(render(site, Some(checked), Request::from_parts(parts, Default::default())).await)
}

async fn receive(request: Request) -> Result<BundleFiles, &'static str> {
    let cut_off = |error: axum::extract::multipart::MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => TOO_LARGE,
        _ => "The files did not arrive whole. Send them again.",
    };
    let form = Multipart::from_request(request, &()).await;
    let mut form = form.map_err(|_| "The form must be sent as multipart/form-data.")?;
    let mut files = BundleFiles::default();
    for _ in 0..=MAX_FILES {
        let Some(part) = form.next_field().await.map_err(cut_off)? else { return Ok(files) };
        let [field, name] =
            [part.name(), part.file_name()].map(|it| it.unwrap_or_default().to_owned());
        let bytes = part.bytes().await.map_err(cut_off)?;
        files.add(&field, name, String::from_utf8_lossy(&bytes).into_owned());
    }
    Err(TOO_LARGE)
}
