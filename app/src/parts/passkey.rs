use leptos::prelude::*;

use crate::ui::{Glyph, Hidden, Icon};

/// A form that `public/passkey.js` fills in by running the named `ceremony`.
#[component]
pub fn PasskeyForm(
    ceremony: &'static str,
    action: &'static str,
    label: &'static str,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <form method="post" action=format!("/actions/{action}") data-passkey="" data-ceremony=ceremony class="space-y-2">
            {children.map(|children| children())}
            {["ceremony", "assertion", "credential"].map(|name| view! { <Hidden name value="" /> })}
            <button class="btn btn-primary max-sm:w-full"><Icon glyph=Glyph::KEY />{label}</button>
            <p role="alert" class="text-block text-sm empty:hidden sm:max-w-xs"></p>
        </form>
    }
}
