//! The readback as it will be signed, beside the old one for a change.

use leptos::prelude::*;
use procura_engine::{
    Result,
    mandate::{Mandate, MandateDraft},
    purchase::Disallowed,
};
use procura_gate::{PolicyForm, readback};
use procura_proof::mandate::Terms;

use super::{connect::AgentKeyNote, editor_form::KeepEditing, trial::Trial};
use crate::{
    components::{
        panel::{ActionButton, Heading, Panel},
        passkey_form::PasskeyForm,
    },
    layout::page::Page,
    request_context::RequestContext,
    ui::{Callout, Hidden, Preferences, Readback, Tone},
};

pub async fn signing_page(
    context: &RequestContext,
    draft: MandateDraft,
    assumptions: Vec<String>,
    old: Option<Mandate>,
    form: PolicyForm,
) -> Result<Page> {
    let (new_text, draft_json) = (readback(&draft.policy), serde_json::to_string(&draft)?);
    let passkeys = context.engine.site.supports_passkeys();
    let (session, released) = match context.account() {
        Ok(account) => (
            context.engine.identity.profile(account).await?.confirms_by_session(),
            context.engine.purchases.carts_released_by(account, &draft).await?,
        ),
        Err(_) => (context.is_demo(), Vec::new()),
    };
    let tried = context.engine.purchases.try_draft(context.account().ok(), &draft).await?;
    let wishes = draft.policy.preferences;
    let key_dropped =
        draft.agent_key.is_none() && old.as_ref().is_some_and(|old| old.agent_key().is_some());
    let (width, texts) = match old {
        None => ("mx-auto max-w-2xl", view! { <Panel title=format!("Mandate for {}", draft.agent_name)><Readback text=new_text /><Preferences wishes /></Panel> }.into_any()),
        Some(old) => ("", view! { <Comparison old=old.current.claims.terms new=new_text wishes /> }.into_any()),
    };
    let body = view! {
        <div class=format!("space-y-6 {width}")>
            <Heading title="Review and sign" lead="Your signature covers these sentences and the policy that they were written from." />
            {texts}
            {(!released.is_empty()).then(|| view! { <Released released /> })}
            {draft.agent_key.map(|key| view! { <AgentKeyNote key /> })}
            {key_dropped.then(|| view! {
                <Callout tone=Tone::Wait><p>"This change removes the agent's key, so its token alone will be enough to buy."</p></Callout>
            })}
            {(!assumptions.is_empty()).then(|| view! {
                <Callout tone=Tone::Info>{assumptions.into_iter().map(|text| view! { <p>{text}</p> }).collect_view()}</Callout>
            })}
            <Trial tried />
            <Signature draft_json passkeys session form />
        </div>
    };
    Ok(Page::new("Review and sign", body))
}

#[component]
fn Released(released: Vec<Disallowed>) -> impl IntoView {
    let rows = released.into_iter().map(|Disallowed { purchase, why }| view! {
        <li class="text-sm" data-testid="released">
            <p class="font-medium">{format!("{} at {}: {}", purchase.cart().total(), purchase.seller_name(), purchase.items_in_words())}</p>
            <p class="text-muted">{why}"."</p>
        </li>
    });
    let rows = rows.collect_view();
    view! {
        <Panel title="Signing releases these waiting carts">
            <p class="note">"The new terms do not allow them. Nothing is paid for them, and their holds end."</p>
            <ul class="rows">{rows}</ul>
        </Panel>
    }
}

#[component]
fn Comparison(old: Terms, new: String, wishes: Vec<String>) -> impl IntoView {
    let (old, old_wishes) = (old.readback, old.policy.preferences);
    let (removed, added) = ((new.clone(), Tone::Bad, "Old"), (old.clone(), Tone::Good, "New"));
    view! {
        <div class="grid gap-4 md:grid-cols-2">
            <Panel title="Now"><Readback text=old against=removed /><Preferences wishes=old_wishes /></Panel>
            <Panel title="After the change"><Readback text=new against=added /><Preferences wishes /></Panel>
        </div>
    }
}

/// `passkeys`: this origin can use them. `session`: confirming without one is allowed.
#[component]
fn Signature(draft_json: String, passkeys: bool, session: bool, form: PolicyForm) -> impl IntoView {
    let explanation = match (passkeys, session) {
        (true, true) => {
            "A passkey proves to anyone that you agreed, and is then needed for approvals. Without one, the mandate says that it was only confirmed in this browser."
        }
        (true, false) => {
            "Your passkey proves to anyone that you agreed. Approvals and changes then need the same one."
        }
        (false, _) => {
            "Passkeys need https and a host name, or localhost. The mandate will say that it was only confirmed in this browser."
        }
    };
    let fields = vec![("draft", draft_json.clone())];
    view! {
        <div class="flex flex-wrap items-start gap-3 max-sm:*:w-full">
            {passkeys.then(|| view! {
                <PasskeyForm ceremony="mandate" action="finish-signing" label="Sign with a passkey">
                    <Hidden name="draft" value=draft_json />
                </PasskeyForm>
            })}
            {session.then(|| view! {
                <ActionButton action="confirm-mandate" fields class=if passkeys { "w-full" } else { "btn-primary w-full" }>
                    "Confirm without a passkey"
                </ActionButton>
            })}
            <KeepEditing form />
        </div>
        <p class="note">{explanation}</p>
    }
}
