//! Publishing to an ntfy topic.

use procura_outbound::{
    Request,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use url::Url;

use crate::Message;

/// The title goes in the query, since a header cannot hold every script.
pub fn request(topic: &Url, message: &Message) -> Request {
    let Message { title, body, url, urgent, .. } = message;
    let mut target = topic.clone();
    let path = topic.path().trim_end_matches('/');
    target.set_path(path);
    let priority = if *urgent { "high" } else { "default" };
    target.query_pairs_mut().extend_pairs([
        ("title", title.as_str()),
        ("click", url),
        ("priority", priority),
    ]);
    let plain_text = HeaderValue::from_static("text/plain; charset=utf-8");
    let headers = HeaderMap::from_iter([(CONTENT_TYPE, plain_text)]);
    Request::post(target, headers, format!("{body}\n{url}"))
}
