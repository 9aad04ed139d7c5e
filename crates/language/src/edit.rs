//! Applies a fix's edits to the person's text, and leaves the rest as they wrote it.

use std::ops::Range;

use crate::notes::Edit;

const JOINING_WORDS: [&str; 5] = ["and", "but", "or", "so", "plus"];

impl Edit {
    pub fn bytes(&self) -> Option<&Range<usize>> {
        match self {
            Self::Replace(bytes, _) | Self::Cut(bytes) => Some(bytes),
            Self::Append(_) => None,
        }
    }
}

/// The edits must not overlap.
pub fn apply(source: &str, edits: &[&Edit]) -> String {
    let mut placed = Vec::from_iter(edits.iter().filter_map(|edit| Some((edit.bytes()?, *edit))));
    placed.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    // From the end, so that the bytes before each edit keep their places.
    let (mut head, mut tail) = (source, String::new());
    for (bytes, edit) in placed.into_iter().rev() {
        tail.insert_str(0, head.get(bytes.end..).unwrap_or_default());
        head = head.get(..bytes.start).unwrap_or(head);
        match edit {
            Edit::Replace(_, words) => tail.insert_str(0, words),
            _ => (head, tail) = close_gap(head, &tail),
        }
    }
    let mut text = format!("{head}{tail}").trim().to_owned();
    for edit in edits {
        if let Edit::Append(sentence) = edit {
            text.truncate(text.trim_end_matches([',', ';', ':', ' ']).len());
            let is_closed = text.is_empty() || text.ends_with(['.', '!']);
            let joint = if text.contains('\n') {
                "\n"
            } else if is_closed {
                " "
            } else {
                ". "
            };
            text = format!("{text}{joint}{sentence}").trim_start().to_owned();
        }
    }
    text
}

/// Leaves one break where a clause stood, the stronger of those on its two sides.
fn close_gap<'a>(head: &'a str, tail: &str) -> (&'a str, String) {
    let is_weak = |c: char| matches!(c, ' ' | ',' | ';' | ':' | '-' | '–' | '—' | '•' | '*');
    let mut left = head.trim_end_matches(is_weak);
    if let Some((rest, _)) = left.rsplit_once(' ').filter(|(_, word)| JOINING_WORDS.contains(word))
    {
        left = rest.trim_end_matches(is_weak);
    }
    let line_start = left.rfind('\n').map_or(0, |at| at + 1);
    let is_a_number =
        |line: &str| line.strip_suffix([')', '.']).is_some_and(|it| it.parse::<u8>().is_ok());
    if left.get(line_start..).is_some_and(is_a_number) {
        left = left.get(..line_start).unwrap_or(left);
    }
    let mut right = tail.trim_start_matches(is_weak);
    if let Some((outside, rest)) = left.strip_suffix('(').zip(right.strip_prefix(')')) {
        return (outside.trim_end(), rest.to_owned());
    }
    let stops = ['.', '!', '?', '\n'];
    if left.is_empty() || left.ends_with(stops) {
        right = right.trim_start_matches(['.', '!', '?', ' ']);
        let is_new_line = left.is_empty() || left.ends_with('\n');
        return match is_new_line {
            true => (left, right.strip_prefix('\n').unwrap_or(right).to_owned()),
            false => (left, format!(" {right}")),
        };
    }
    let is_closed = right.is_empty() || right.starts_with(stops) || right.starts_with(')');
    (left, if is_closed { right.to_owned() } else { format!(", {right}") })
}
