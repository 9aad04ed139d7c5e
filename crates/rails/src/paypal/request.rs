use reqwest::Method;
use serde_json::Value;
use url::Url;

use crate::RailError;

/// A call to PayPal, before it has a host or a token. It is not `Debug`, because its path or body
/// may hold a wallet token.
pub(super) struct Request {
    pub method: Method,
    segments: Vec<String>,
    pub change: Option<Change>,
}

/// A body never travels without the id that makes repeating it safe.
pub(super) struct Change {
    pub request_id: String,
    pub body: Value,
}

impl Request {
    pub fn get(segments: &[&str]) -> Self {
        Self::new(Method::GET, segments, None)
    }

    pub fn delete(segments: &[&str]) -> Self {
        Self::new(Method::DELETE, segments, None)
    }

    /// Fields that are null in `body` are left out.
    pub fn post(segments: &[&str], request_id: String, mut body: Value) -> Self {
        drop_nulls(&mut body);
        Self::new(Method::POST, segments, Some(Change { request_id, body }))
    }

    fn new(method: Method, segments: &[&str], change: Option<Change>) -> Self {
        Self { method, segments: segments.iter().map(|&part| part.to_owned()).collect(), change }
    }

    pub fn url(&self, base: &Url) -> Result<Url, RailError> {
        endpoint(base, &self.segments)
    }
}

/// Each segment is percent-encoded, so an id cannot name another resource.
pub(super) fn endpoint(base: &Url, segments: &[impl AsRef<str>]) -> Result<Url, RailError> {
    let malformed = || RailError::Rejected("that is not a PayPal id".to_owned());
    // URL parsers drop or resolve these instead of encoding them.
    let vanishes = |part: &str| matches!(part, "" | "." | "..") || part.contains(char::is_control);
    if segments.iter().any(|part| vanishes(part.as_ref())) {
        return Err(malformed());
    }
    let mut url = base.clone();
    url.path_segments_mut().map_err(|()| malformed())?.pop_if_empty().extend(segments);
    Ok(url)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
