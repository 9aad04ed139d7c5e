//! A catalog file, which is too large for the usual body limit, from a signed-in browser.

use axum::{
    Router,
    body::Body,
    extract::{
        DefaultBodyLimit, FromRequest, Multipart, Request, State, multipart::MultipartError,
    },
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures_util::StreamExt;
use procura_app::{Onward, UploadForm, Visit, wants_page};
use procura_catalog::{MAX_FILE_BYTES, SAMPLE_SHEET, Unreadable};
use procura_engine::{Engine, Error};

use super::refusal::Refusal;

/// With room for the form's other fields.
const MAX_BODY_BYTES: usize = MAX_FILE_BYTES + 64 * 1024;
const MAX_DISCARDED_BYTES: usize = 10 * MAX_FILE_BYTES;
const MAX_FIELDS: usize = 10;
const MAX_FIELD_CHARS: usize = 300;

pub fn routes() -> Router<Engine> {
    Router::new()
        .route("/uploads", post(upload).layer(DefaultBodyLimit::max(MAX_BODY_BYTES)))
        .route("/sample-catalog.csv", get(sample))
}

enum Unusable {
    TooLarge,
    Other(Error),
}

async fn sample() -> impl IntoResponse {
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"sample-catalog.csv\""),
    ];
    (headers, SAMPLE_SHEET)
}

async fn upload(
    State(engine): State<Engine>,
    headers: HeaderMap,
    request: Request,
) -> Result<Response, Refusal> {
    let visit = Visit::new(engine, &headers).await?;
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let from_form = wants_page(&headers);
    let length = text(header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());

    let mut form = UploadForm::default();
    let received = async {
        // Before the body is touched, so that a stranger cannot make us hold 20 MB.
        let account = visit.account()?;
        if length.is_some_and(|length| length > MAX_BODY_BYTES as u64) {
            if from_form {
                discard(request.into_body()).await;
            }
            return Err(Unusable::TooLarge);
        }
        let file = receive(request, &mut form).await?;
        Ok(visit.engine.upload(account, form.destination()?, file).await?)
    };
    let too_large = || Error::invalid("The file", Unreadable::TooLarge.to_string());
    let onward: Onward = match (received.await, from_form) {
        (Ok(preview), _) => UploadForm::onward(&preview),
        (Err(Unusable::Other(error)), true) => form.back().failing(&error),
        (Err(Unusable::TooLarge), true) => form.back().failing(&too_large()),
        (Err(Unusable::Other(error)), false) => return Err(error.into()),
        (Err(Unusable::TooLarge), false) => {
            let message = too_large().to_string();
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message));
        }
    };
    Ok(visit.redirect(onward))
}

/// Fills in the form's fields, and returns the file.
async fn receive(request: Request, form: &mut UploadForm) -> Result<Vec<u8>, Unusable> {
    let mut parts = Multipart::from_request(request, &())
        .await
        .map_err(|_| Error::invalid("The form", "must be sent as multipart/form-data"))?;
    let mut file = Vec::new();
    for _ in 0..MAX_FIELDS {
        let Some(part) = parts.next_field().await? else { break };
        let name = part.name().unwrap_or_default().to_owned();
        match form.field(&name) {
            Some(field) => *field = part.text().await?.chars().take(MAX_FIELD_CHARS).collect(),
            None if name == "file" => file = part.bytes().await?.into(),
            None => return Err(Error::invalid("The form", "has an unknown field").into()),
        }
    }
    if file.len() > MAX_FILE_BYTES { Err(Unusable::TooLarge) } else { Ok(file) }
}

/// A browser that is cut off while it sends shows a network error in place of our answer.
async fn discard(body: Body) {
    let (mut chunks, mut seen) = (body.into_data_stream(), 0);
    while seen < MAX_DISCARDED_BYTES
        && let Some(Ok(chunk)) = chunks.next().await
    {
        seen += chunk.len();
    }
}

impl From<Error> for Unusable {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<MultipartError> for Unusable {
    fn from(error: MultipartError) -> Self {
        match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Self::TooLarge,
            _ => Error::invalid("The upload", "did not arrive whole. Send it again").into(),
        }
    }
}
