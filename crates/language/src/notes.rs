//! The questions and assumptions that the compiler gathers, and the rewordings that settle a question.

use std::ops::Range;

use crate::scan::{Span, Text};

/// The longest preference that a policy holds.
pub const MAX_WISH_CHARS: usize = 300;

#[derive(Default)]
pub struct Notes {
    pub assumptions: Vec<String>,
    pub questions: Vec<Question>,
}

pub struct Question {
    pub words: String,
    /// The bytes that it is about.
    pub marks: Vec<Range<usize>>,
    /// The best first.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// In lower case, to be joined with others: "leave out “organic”".
    pub label: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Replace(Range<usize>, String),
    /// Takes out a clause, and the punctuation that it leaves idle.
    Cut(Range<usize>),
    /// Adds a sentence at the end.
    Append(String),
}

impl Notes {
    pub fn ask(&mut self, text: &Text, words: impl Into<String>, about: &[&Span], fixes: Vec<Fix>) {
        let marks = about.iter().map(|span| text.bytes(span)).collect();
        let question = Question { words: words.into(), marks, fixes };
        if !self.questions.iter().any(|it| it.words == question.words && it.marks == question.marks)
        {
            self.questions.push(question);
        }
    }

    /// Asks about words that no policy can hold, and offers to keep them as a wish or drop them.
    pub fn cannot(&mut self, text: &Text, why: impl AsRef<str>, span: &Span) {
        let words = format!("{} What should I do with {}?", why.as_ref(), text.quote(span));
        self.ask(text, words, &[span], vec![Fix::wish(text, span), Fix::cut(text, span)]);
    }

    pub fn ask_which(&mut self, text: &Text, one: &Span, other: &Span) {
        let words = format!(
            "{} and {} can't both hold. Which one should stay?",
            text.quote(one),
            text.quote(other)
        );
        let keep = |kept, dropped| {
            Fix::cut(text, dropped).labelled(format!(
                "keep {} and leave out {}",
                text.quote(kept),
                text.quote(dropped)
            ))
        };
        self.ask(text, words, &[one, other], vec![keep(one, other), keep(other, one)]);
    }

    pub fn assume(&mut self, assumption: impl Into<String>) {
        push_new(&mut self.assumptions, assumption.into());
    }
}

impl Fix {
    pub fn cut(text: &Text, span: &Span) -> Self {
        Self {
            label: format!("leave out {}", text.quote(span)),
            edits: vec![Edit::Cut(text.bytes(span))],
        }
    }

    pub fn wish(text: &Text, span: &Span) -> Self {
        let label = format!("keep {} as a wish that nothing enforces", text.quote(span));
        Self::cut(text, span).and_wish(text, span).labelled(label)
    }

    pub fn reword(text: &Text, span: &Span, words: impl Into<String>) -> Self {
        let words = words.into();
        let label = format!("change {} to “{words}”", text.quote(span));
        Self { label, edits: vec![Edit::Replace(text.bytes(span), words)] }
    }

    /// Puts words after a span.
    pub fn extend(text: &Text, span: &Span, words: &str) -> Self {
        let end = text.bytes(span).end;
        let runs_on = text.gap_before(span.end) == Some("")
            && text.word(span.end).starts_with(char::is_alphanumeric);
        let space = if runs_on { " " } else { "" };
        let label = format!("make it “{} {words}”", text.line(span));
        Self { label, edits: vec![Edit::Replace(end..end, format!(" {words}{space}"))] }
    }

    pub fn add(sentence: impl Into<String>) -> Self {
        let sentence = sentence.into();
        Self { label: format!("add “{sentence}”"), edits: vec![Edit::Append(sentence)] }
    }

    /// Also keeps these words as a preference. The label must be made to say so.
    pub fn and_wish(self, text: &Text, span: &Span) -> Self {
        self.and_prefer(&text.line(span))
    }

    pub fn and_prefer(mut self, wish: &str) -> Self {
        let wish = wish.replace(['"', '“', '”'], "'");
        self.edits.push(Edit::Append(format!("Preference: \"{wish}\"")));
        self
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }
}

pub fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
