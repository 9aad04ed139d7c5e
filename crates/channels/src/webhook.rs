//! Posting to a webhook, as JSON that both a program and a chat service can take.

use procura_outbound::{
    Request,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use serde_json::json;
use url::Url;

use crate::Message;

pub fn request(hook: &Url, Message { event, title, body, url, urgent }: &Message) -> Request {
    // Chat services show `text`. In it, <!channel> and @all must not call everyone.
    let text = format!("{title}\n{body}\n{url}");
    let text = html_escape::encode_text(&text).replace('@', "@\u{200c}");
    let json = json!({
        "event": event, "title": title, "body": body, "url": url, "urgent": urgent,
        "text": text, "mrkdwn": false,
    });
    let headers =
        HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    Request::post(hook.clone(), headers, json.to_string())
}
