//! One thing to tell a person. Its words may come from a seller or an agent, and stay plain text.

use super::Topic;
use crate::{
    Result,
    db::{FromRow, Row},
};

const MAX_TITLE_CHARS: usize = 140;
const MAX_BODY_CHARS: usize = 450;
/// The zero-width non-joiner.
const UNSEEN_BREAK: char = '\u{200c}';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub(crate) topic: Topic,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) path: String,
}

impl Notice {
    /// The title and the body each become one bounded line with no link in it. `path` names a page
    /// that needs a session, and must hold no token.
    pub fn new(topic: Topic, title: &str, body: &str, path: &str) -> Self {
        let title = shortened(&inert(title), MAX_TITLE_CHARS);
        Self { topic, title, body: shortened(&inert(body), MAX_BODY_CHARS), path: path.to_owned() }
    }
}

impl FromRow for Notice {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            topic: row.get("topic")?,
            title: row.get("title")?,
            body: row.get("body")?,
            path: row.get("path")?,
        })
    }
}

pub fn shortened(text: &str, most_chars: usize) -> String {
    if text.chars().count() <= most_chars {
        return text.to_owned();
    }
    text.chars().take(most_chars.saturating_sub(1)).chain(['…']).collect()
}

/// Mail and chat programs make a link of whatever looks like an address, and decode `=?…?=` in a
/// subject. A listing's title could then pass for our link, so those forms are broken.
fn inert(text: &str) -> String {
    let line = procura_catalog::one_line(text).replace("://", ": //");
    let mut inert = String::with_capacity(line.len());
    let mut before = ' ';
    for next in line.chars() {
        if (before == '.' && next.is_alphabetic()) || (before, next) == ('=', '?') {
            inert.push(UNSEEN_BREAK);
        }
        inert.push(next);
        before = next;
    }
    inert
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_makes_no_line_link_or_header_of_its_own() {
        for (text, expected) in [
            ("Tea, 2.5 kg. $4.50", "Tea, 2.5 kg. $4.50"),
            ("Tea\r\nBcc: x\u{2028}\u{202e}y\0", "Tea Bcc: x y"),
            ("See https://shop.example/ok", "See https: //shop.\u{200c}example/ok"),
            ("https:/\u{200b}/x", "https: //x"),
            ("=?utf-8?q?a?=", "=\u{200c}?utf-8?q?a?="),
        ] {
            assert_eq!(inert(text), expected);
        }
    }
}
