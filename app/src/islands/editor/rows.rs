//! The lists whose rows can be added and removed: further limits, approvers, and times away.

use leptos::{ev::MouseEvent, prelude::*};
use procura_gate::{MAX_LIMITS, Period, PolicyForm};

use super::inputs::{Binding, Input};

type Columns = fn() -> Vec<(&'static str, Input)>;

pub fn limits(to: Binding) -> AnyView {
    list(to, "limits", "Add a limit", || {
        let periods = Period::ALL.iter().map(|period| (period.as_ref(), period.each()));
        let spans =
            [("purchase", "in one purchase"), ("item", "for one item")].into_iter().chain(periods);
        vec![
            ("amountCents", Input::Amount("Any")),
            ("per", Input::Pick(spans.collect())),
            ("goods", Input::Text("Everything")),
            ("then", Input::Pick(vec![("block", "Block it"), ("ask", "Ask me")])),
            ("merchants", Input::Lines("Every seller")),
            ("maxPurchases", Input::Count("Any")),
            (
                "charge",
                Input::Pick(vec![
                    ("", "The whole price"),
                    ("shipping", "Only shipping"),
                    ("tax", "Only tax"),
                ]),
            ),
            ("eachMerchant", Input::Tick),
        ]
    })
}

pub fn approvals(to: Binding) -> AnyView {
    list(to, "approvals", "Add approvers", || {
        vec![
            ("aboveCents", Input::Amount("Every purchase")),
            ("need", Input::Count("1")),
            ("approvers", Input::Lines("A name on each line, or “me”")),
        ]
    })
}

pub fn times_away(to: Binding) -> AnyView {
    list(to, "schedule.except", "Add a time away", || {
        vec![("from", Input::Clock("date")), ("until", Input::Clock("date"))]
    })
}

fn list(to: Binding, list: &'static str, add: &'static str, columns: Columns) -> AnyView {
    let numbers = Memo::new(move |_| to.form.read().rows(list));
    let row = move |number: usize| {
        let title = PolicyForm::row_label(list, number);
        let fields = columns().into_iter().map(|(field, input)| {
            to.labelled(
                &format!("{list}[{number}].{field}"),
                PolicyForm::label_in_row(field).to_owned(),
                input,
            )
        });
        let remove =
            button(to, format!("{list} {number}"), format!("Remove {}", title.to_lowercase()));
        view! {
            <fieldset class="border-line min-w-0 space-y-3 rounded-lg border p-3">
                <legend class="px-1 text-sm font-semibold">{title}</legend>
                <div class="grid gap-x-6 gap-y-3 sm:grid-cols-2">{fields.collect_view()}</div>
                {remove}
            </fieldset>
        }
    };
    view! {
        <div class="space-y-3 sm:col-span-2">
            {move || numbers.get().into_iter().map(row).collect_view()}
            <div hidden=move || { numbers.read().len() >= MAX_LIMITS }>{button(to, list.to_owned(), add.to_owned())}</div>
        </div>
    }
    .into_any()
}

/// Without wasm it sends the form, and the server changes the rows.
fn button(to: Binding, value: String, label: String) -> AnyView {
    let change = value.clone();
    let press = move |event: MouseEvent| {
        event.prevent_default();
        to.change(&|form| form.change_rows(&change));
    };
    view! { <button name="rows" value=value formnovalidate class="btn" on:click=press>{label}</button> }.into_any()
}
