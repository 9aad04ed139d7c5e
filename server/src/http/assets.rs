//! Static files. All but the wasm bundle are inside the binary, so a plain cargo build is styled.

use std::path::PathBuf;

use axum::{
    Router,
    http::{HeaderValue, header},
    middleware::map_response,
    response::Response,
    routing::get,
};
use tower_http::services::ServeDir;

const EMBEDDED: [(&str, &str, &[u8]); 5] = [
    ("/procura.css", "text/css", include_bytes!("../../../style/procura.css")),
    ("/passkey.js", "text/javascript", include_bytes!("../../../public/passkey.js")),
    ("/pay.js", "text/javascript", include_bytes!("../../../public/pay.js")),
    ("/favicon.svg", "image/svg+xml", include_bytes!("../../../public/favicon.svg")),
    ("/inter.woff2", "font/woff2", include_bytes!("../../../public/inter.woff2")),
];

pub fn routes(site_dir: Option<PathBuf>) -> Router {
    let mut router = Router::new();
    for (path, content_type, bytes) in EMBEDDED {
        let headers =
            [(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "max-age=300")];
        router = router.route(path, get(move || async move { (headers, bytes) }));
    }
    match site_dir {
        Some(dir) => router.nest_service(
            "/pkg",
            Router::new()
                .fallback_service(ServeDir::new(dir.join("pkg")))
                .layer(map_response(revalidate)),
        ),
        None => router,
    }
}

/// A stale bundle would not match the pages that it hydrates.
async fn revalidate(mut response: Response) -> Response {
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}
