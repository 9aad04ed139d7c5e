use leptos::prelude::*;

use crate::ui::{Glyph, Icon};

/// Appears only where it can work: after hydration, on a page that may use the clipboard.
#[island]
pub fn CopyButton(text: String, label: String) -> impl IntoView {
    let (usable, copied) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || usable.set(window().is_secure_context()));
    let copy = move |_| {
        let written = window().navigator().clipboard().write_text(&text);
        leptos::task::spawn_local(async move { copied.set(written.await.is_ok()) });
    };
    view! {
        <button type="button" class="btn" hidden=move || !usable.get() on:click=copy on:blur=move |_| copied.set(false)>
            <Icon glyph=Glyph::COPY />
            <span aria-live="polite">{move || if copied.get() { "Copied".to_owned() } else { label.clone() }}</span>
        </button>
    }
}
