//! The open questions, under the text box: the words that they are about, and ways to settle them.

use std::ops::Range;

use leptos::prelude::*;
use procura_language::Choice;

use crate::ui::{Callout, Tone};

/// Without wasm, a choice's button sends the form, and the server replaces the words.
#[component]
pub fn Questions(
    words: String,
    marks: Vec<Range<usize>>,
    questions: Vec<String>,
    choices: Vec<Choice>,
    choose: Callback<String>,
) -> impl IntoView {
    let buttons = choices.into_iter().map(|Choice { label, text }| {
        let value = text.clone();
        let pick = move |event: leptos::ev::MouseEvent| {
            event.prevent_default();
            choose.run(text.clone());
        };
        view! { <button name="choice" value=value formnovalidate class="btn w-full justify-start text-left" data-testid="choice" on:click=pick>{label}</button> }
    });
    (!questions.is_empty()).then(|| view! {
        <Callout tone=Tone::Wait>
            {(!marks.is_empty()).then(|| view! { <p class="pb-1 whitespace-pre-wrap" data-testid="marked">{marked(&words, &marks)}</p> })}
            {questions.into_iter().map(|question| view! { <p class="font-medium" data-testid="question">{question}</p> }).collect_view()}
        </Callout>
        <div class="mt-2 space-y-2" role="group" aria-label="Ways to settle it">{buttons.collect_view()}</div>
    })
}

fn marked(words: &str, marks: &[Range<usize>]) -> impl IntoView + use<> {
    let part = |range: Range<usize>| words.get(range).unwrap_or_default().to_owned();
    let mut end = 0;
    let parts = marks.iter().map(|mark| {
        let before = part(std::mem::replace(&mut end, mark.end)..mark.start);
        view! { <span class="text-muted">{before}</span><mark class="bg-ask text-surface rounded-sm box-decoration-clone px-0.5">{part(mark.clone())}</mark> }
    });
    let parts = parts.collect_view();
    view! { {parts}<span class="text-muted">{part(end..words.len())}</span> }
}
