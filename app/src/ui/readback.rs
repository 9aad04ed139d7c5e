use leptos::prelude::*;

use super::Tone;

/// The signed sentences. With `against`, those that the other text lacks are marked.
#[component]
pub fn Readback(
    text: String,
    #[prop(optional)] against: Option<(String, Tone, &'static str)>,
) -> impl IntoView {
    let sentences = text.lines().enumerate().map(|(index, sentence)| {
        let mark =
            against.as_ref().filter(|(other, ..)| !other.lines().any(|line| line == sentence));
        let weight = if index == 0 { "font-medium" } else { "" };
        let sentence = sentence.to_owned();
        match mark {
            Some((_, tone, word)) => view! {
                <li class=format!("-mx-2 rounded-md px-2 py-1 {weight} {}", tone.colours())>
                    <span class="mr-2 text-xs font-semibold uppercase">{*word}</span>
                    <span class="text-ink">{sentence}</span>
                </li>
            }
            .into_any(),
            None => view! { <li class=format!("py-1 {weight}")>{sentence}</li> }.into_any(),
        }
    });
    view! { <ul class="space-y-0.5 text-sm leading-relaxed" data-testid="readback">{sentences.collect_view()}</ul> }
}
