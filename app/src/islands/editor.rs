//! Writing a mandate: plain words or fields on one side, the readback on the other.

use leptos::{html::Textarea, prelude::*};
use procura_gate::{Policy, PolicyForm, Seller, readback};
use procura_language::{Setting, compile};
use serde::{Deserialize, Serialize};

use super::{
    browser_now,
    browser_zone::{browser_zone, browser_zone_name},
    policy_fields::PolicyFields,
};
use crate::ui::{Callout, Glyph, Hidden, Icon, Labelled, Readback, TextArea, Tone};

const EXAMPLES: [&str; 3] = [
    "$60 a month on groceries and spices, ask me above $25, never electronics",
    "Up to $40 a week on anything except alcohol, at most 3 orders a day",
    "$100 in total for books, always ask me first",
];

/// Which of the two the person touched last, and so which one decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Words,
    Fields,
}

/// The editor's whole state, with what it currently means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drafting {
    pub source: Source,
    pub words: String,
    pub form: PolicyForm,
    pub policy: Option<Policy>,
    pub assumptions: Vec<String>,
    pub questions: Vec<String>,
    /// As typed. Only the server reads it.
    pub agent_key: String,
}

impl Drafting {
    /// Words that compile also fill in the fields.
    pub fn read(source: Source, words: String, form: PolicyForm, setting: &Setting) -> Self {
        let mut drafting = Self {
            source,
            words,
            form,
            policy: None,
            assumptions: Vec::new(),
            questions: Vec::new(),
            agent_key: String::new(),
        };
        match source {
            Source::Words if drafting.words.trim().is_empty() => {}
            Source::Words => {
                let compiled = compile(&drafting.words, setting);
                if let Some(policy) = &compiled.policy {
                    drafting.form = PolicyForm::in_zone(policy, &setting.zone);
                }
                (drafting.policy, drafting.assumptions, drafting.questions) =
                    (compiled.policy, compiled.assumptions, compiled.questions);
            }
            Source::Fields => match drafting.form.to_policy(&setting.zone, &setting.sellers) {
                Ok(policy) => drafting.policy = Some(policy),
                Err(error) => {
                    drafting.questions =
                        vec![format!("“{}” {}.", PolicyForm::label(&error.field), error.problem)]
                }
            },
        }
        drafting
    }
}

/// `replaces` is the id of the mandate being changed. A `fresh` draft takes the browser's zone.
/// `model` names the one that can be asked to read the words.
#[island]
pub fn MandateEditor(
    start: Drafting,
    agent_name: String,
    sellers: Vec<Seller>,
    replaces: Option<String>,
    fresh: bool,
    model: Option<String>,
) -> impl IntoView {
    let words_box = NodeRef::<Textarea>::new();
    let (first_words, fields_open) = (start.words.clone(), start.source == Source::Fields);
    let agent_key = start.agent_key.clone();
    let state = RwSignal::new(start);
    let form = Memo::new(move |_| state.read().form.clone());
    let awake = RwSignal::new(false);
    let sellers = StoredValue::new(sellers);

    let update = move |source, form: PolicyForm| {
        let zone_name = form.get("timeZone").to_owned();
        let setting = Setting {
            now: browser_now(),
            zone_name,
            zone: browser_zone(),
            sellers: sellers.get_value(),
        };
        let words = words_box.get_untracked().map(|words| words.value()).unwrap_or_default();
        state.set(Drafting::read(source, words, form, &setting));
    };
    let edit_field = Callback::new(move |(name, text): (String, String)| {
        let mut form = form.get_untracked();
        form.set(&name, text);
        update(Source::Fields, form);
    });
    let use_example = move |example| {
        if let Some(words) = words_box.get_untracked() {
            words.set_value(example);
        }
        update(Source::Words, form.get_untracked());
    };
    // Also catches up with whatever was typed before the wasm arrived.
    Effect::new(move || {
        if fresh {
            let mut form = form.get_untracked();
            form.set("timeZone", browser_zone_name().as_deref().unwrap_or("UTC"));
            update(Source::Words, form);
        }
        awake.set(true);
    });
    let source = move || {
        if awake.get() && state.read().source == Source::Fields { "fields" } else { "words" }
    };

    let understood = move || {
        state.with(|state| {
            state.source == Source::Fields
                || state.questions.is_empty()
                || state.words.trim().is_empty()
        })
    };

    view! {
        <form method="get" action="/mandates/review" data-resume-at="/mandates/review?edit=1" class="grid items-start gap-6 lg:grid-cols-5 lg:grid-rows-[auto_1fr]">
            {replaces.map(|id| view! { <Hidden name="replaces" value=id /> })}
            <div class="card space-y-5 lg:col-span-3">
                <TextArea name="words" label="What may your agent buy?" value=first_words rows=4
                    class="text-lg leading-relaxed sm:text-lg" placeholder="Say how much, how often, on what, and when to ask you."
                    node_ref=words_box on:input=move |_| update(Source::Words, form.get_untracked()) />
                <div class="space-y-2" hidden=move || !awake.get()>
                    <p class="eyebrow">"Or start from an example"</p>
                    {EXAMPLES.map(|example| view! {
                        <button type="button" class="bg-sunken hover:bg-accent-soft block w-full cursor-pointer rounded-lg px-3 py-2 text-left text-sm"
                            on:click=move |_| use_example(example)>{example}</button>
                    })}
                </div>
                <Labelled label=PolicyForm::label("agentName")>
                    <input name="agentName" value=agent_name required class="field sm:max-w-xs" />
                </Labelled>
                <Labelled label="Agent's public key (optional)">
                    <input name="agentKey" value=agent_key autocomplete="off" spellcheck="false" aria-describedby="agent-key-help" class="field" />
                </Labelled>
                <p id="agent-key-help" class="note -mt-3">"Paste an Ed25519 or P-256 JWK, and a leaked token buys nothing: the agent must also sign each purchase."</p>
            </div>
            <section class="card space-y-4 lg:sticky lg:top-6 lg:col-span-2 lg:row-span-2" aria-labelledby="readback-title">
                <h2 id="readback-title" class="text-lg">"What you would sign"</h2>
                <div class="space-y-4" aria-live="polite">{move || view! { <Preview drafting=state.get() /> }}</div>
                <button name="from" value=source class="btn btn-primary w-full">
                    {move || if awake.get() { "Review and sign" } else { "Review these words" }}
                    <Icon glyph=Glyph::ARROW />
                </button>
                {model.map(|model| view! {
                    <button formmethod="post" formaction="/actions/draft-mandate" class="btn w-full" hidden=understood>{format!("Ask {model} to draft it")}</button>
                })}
            </section>
            <details class="card group lg:col-span-3" open=fields_open>
                <summary class="flex items-center justify-between gap-4 font-semibold">
                    "Edit every field"
                    <Icon glyph=Glyph::CHEVRON class="text-muted size-5 group-open:rotate-180" />
                </summary>
                <PolicyFields form edit=edit_field />
                <button name="from" value="fields" class="btn mt-6" hidden=awake>"Review these fields"</button>
            </details>
        </form>
    }
}

#[component]
fn Preview(drafting: Drafting) -> impl IntoView {
    let Drafting { source, words, policy, assumptions, questions, .. } = drafting;
    let empty = policy.is_none() && questions.is_empty();
    let overridden = source == Source::Fields && !words.trim().is_empty();
    view! {
        {empty.then(|| view! {
            <p class="note">"The readback appears here. Code writes it from the policy, so it says exactly what will be enforced."</p>
        })}
        {questions.into_iter().map(|question| view! { <Callout tone=Tone::Wait><p data-testid="question">{question}</p></Callout> }).collect_view()}
        {policy.map(|policy| view! { <Readback text=readback(&policy) /> })}
        {(!assumptions.is_empty()).then(|| view! {
            <Callout tone=Tone::Info>{assumptions.into_iter().map(|assumption| view! { <p>{assumption}</p> }).collect_view()}</Callout>
        })}
        {overridden.then(|| view! { <p class="note">"This comes from the fields. Typing in the words replaces them."</p> })}
    }
}
