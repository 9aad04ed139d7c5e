//! The kinds of input that the fields are made of, each bound to one entry of the form.

use leptos::{ev::Event, prelude::*};
use procura_gate::PolicyForm;

use crate::ui::Labelled;

/// The form's current text, and how to report a new one.
#[derive(Clone, Copy)]
pub struct Binding {
    pub form: Memo<PolicyForm>,
    pub edit: Callback<PolicyForm>,
}

#[derive(Clone)]
pub enum Input {
    /// Each of these has the text that is shown while it is empty.
    Text(&'static str),
    Amount(&'static str),
    Count(&'static str),
    Lines(&'static str),
    /// The `type` of a date or a time.
    Clock(&'static str),
    /// Values, and what each is called.
    Pick(Vec<(&'static str, &'static str)>),
    Tick,
}

impl Binding {
    pub fn change(self, change: &dyn Fn(&mut PolicyForm)) {
        let mut form = self.form.get_untracked();
        change(&mut form);
        self.edit.run(form);
    }

    pub fn field(self, name: &str, input: Input) -> AnyView {
        self.labelled(name, PolicyForm::label(name), input)
    }

    pub fn labelled(self, name: &str, label: String, input: Input) -> AnyView {
        let is_tick = matches!(input, Input::Tick);
        let input = self.input(name, input);
        match is_tick {
            true => view! { <label class="flex min-h-8 items-center gap-3 self-end text-sm sm:min-h-11">{input}{label}</label> }.into_any(),
            false => view! { <Labelled label>{input}</Labelled> }.into_any(),
        }
    }

    pub fn input(self, name: &str, input: Input) -> AnyView {
        let (entry, name) = (StoredValue::new(name.to_owned()), name.to_owned());
        let text = Memo::new(move |_| self.form.read().raw(&entry.read_value()).to_owned());
        let set = move |text: &str| self.change(&|form| form.set(&entry.read_value(), text));
        let (first, typed) =
            (text.get_untracked(), move |event: Event| set(&event_target_value(&event)));
        let (kind, mode, empty) = match input {
            Input::Text(empty) => ("text", "text", empty),
            Input::Amount(empty) => ("text", "decimal", empty),
            Input::Count(empty) => ("text", "numeric", empty),
            Input::Clock(kind) => (kind, "text", ""),
            Input::Lines(empty) => {
                // Leptos does not escape a textarea's children.
                let escaped = html_escape::encode_text(&first).into_owned();
                return view! { <textarea name=name rows="2" placeholder=empty class="field field-sizing-content" prop:value=text on:input=typed inner_html=escaped></textarea> }.into_any();
            }
            Input::Pick(options) => {
                // An empty entry means the first option.
                let usual = options.first().map_or("", |(value, _)| *value);
                let picked = move || {
                    Some(text.get()).filter(|it| !it.is_empty()).unwrap_or(usual.to_owned())
                };
                let options = options.into_iter().map(|(value, label)| view! { <option value=value selected=first == value>{label}</option> });
                let options = options.collect_view();
                return view! { <select name=name class="field" prop:value=picked on:change=typed>{options}</select> }.into_any();
            }
            Input::Tick => {
                let ticked =
                    move |event: Event| set(if event_target_checked(&event) { "on" } else { "" });
                return view! {
                    <input type="checkbox" name=name class="accent-accent size-5 shrink-0" checked=!first.is_empty()
                        prop:checked=move || !text.read().is_empty() on:change=ticked />
                }.into_any();
            }
        };
        view! {
            <input type=kind name=name inputmode=mode placeholder=empty step=(kind == "datetime-local").then_some("1") class="field"
                value=first prop:value=text on:input=typed />
        }.into_any()
    }
}
