//! One input for each field of the policy.

use leptos::prelude::*;
use procura_gate::{Category, Period, PolicyForm, Rail};

use crate::ui::Labelled;

/// The form's current text, and how to report an edit of `(name, text)`.
#[derive(Clone, Copy)]
struct Binding {
    form: Memo<PolicyForm>,
    edit: Callback<(String, String)>,
}

impl Binding {
    fn text(self, name: &str) -> Memo<String> {
        let name = name.to_owned();
        Memo::new(move |_| self.form.read().raw(&name).to_owned())
    }
}

#[component]
pub fn PolicyFields(form: Memo<PolicyForm>, edit: Callback<(String, String)>) -> impl IntoView {
    let to = Binding { form, edit };
    let periods = Period::ALL.iter().map(|period| (period.as_ref(), period.each())).collect();
    let categories = Category::ALL.iter().map(move |category| {
        let options = vec![("", "–"), ("allow", "Allow"), ("deny", "Never")];
        view! {
            <label class="grid grid-cols-[1fr_6rem] items-center gap-2 text-sm">
                <span class="first-letter:uppercase">{category.label()}</span>
                <Choice to name=PolicyForm::category_entry(*category) options />
            </label>
        }
    });
    view! {
        <div class="mt-6 space-y-8">
            <Group title="Budget">
                <Entry to name="budget.amountCents" mode="decimal" />
                <Labelled label=PolicyForm::label("budget.period")>
                    <Choice to name="budget.period".to_owned() options=periods />
                </Labelled>
                <Entry to name="currency" />
                <Entry to name="timeZone" />
                <Entry to name="perPurchaseMaxCents" mode="decimal" empty="The budget" />
                <Entry to name="perPurchaseMinCents" mode="decimal" empty="None" />
            </Group>
            <Group title="When to ask" hint="Ask above 0 to approve every purchase.">
                <Entry to name="askAboveCents" mode="decimal" empty="Never" />
                <Entry to name="askWindowMinutes" mode="numeric" />
                <Entry to name="maxQuantity" mode="numeric" />
                <Entry to name="priceTolerancePercent" mode="numeric" />
            </Group>
            <Group title="Categories" hint="Once any is allowed, all the others are ruled out.">{categories.collect_view()}</Group>
            <Group title="Sellers" hint="Slugs such as ravi-spices, or the addresses that tool calls pay, separated by commas.">
                <Entry to name="merchants.allow" empty="Any seller" />
                <Entry to name="merchants.deny" empty="None" />
            </Group>
            <Group title="Pace and life">
                <Entry to name="velocity.windowHours" mode="numeric" empty="None" />
                <Entry to name="velocity.maxPurchases" mode="numeric" empty="No limit" />
                <Entry to name="velocity.maxAmountCents" mode="decimal" empty="No limit" />
                <Entry to name="maxPurchases" mode="numeric" empty="No limit" />
                <Entry to name="expiresAt" kind="datetime-local" />
            </Group>
            <Group title="Ways to pay" hint="With none ticked, the currency's usual one.">
                <div class="space-y-2">{Rail::ALL.iter().map(|rail| view! { <RailBox to rail=*rail /> }).collect_view()}</div>
                <Entry to name="tools" empty="None" />
            </Group>
        </div>
    }
}

#[component]
fn Group(
    title: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <fieldset>
            <legend class="eyebrow">{title}</legend>
            {hint.map(|hint| view! { <p class="note mt-1">{hint}</p> })}
            <div class="mt-3 grid gap-x-6 gap-y-3 sm:grid-cols-2">{children()}</div>
        </fieldset>
    }
}

#[component]
fn Entry(
    to: Binding,
    name: &'static str,
    #[prop(default = "text")] kind: &'static str,
    #[prop(default = "text")] mode: &'static str,
    #[prop(optional)] empty: Option<&'static str>,
) -> impl IntoView {
    let text = to.text(name);
    view! {
        <Labelled label=PolicyForm::label(name)>
            <input type=kind name=name inputmode=mode placeholder=empty step=(kind != "text").then_some("1") class="field"
                value=text.get_untracked() prop:value=text
                on:input=move |event| to.edit.run((name.to_owned(), event_target_value(&event))) />
        </Labelled>
    }
}

#[component]
fn Choice(to: Binding, name: String, options: Vec<(&'static str, &'static str)>) -> impl IntoView {
    let text = to.text(&name);
    let options = options.into_iter().map(|(value, label)| view! { <option value=value selected=text.get_untracked() == value>{label}</option> });
    view! {
        <select name=name.clone() class="field" prop:value=text
            on:change=move |event| to.edit.run((name.clone(), event_target_value(&event)))>
            {options.collect_view()}
        </select>
    }
}

#[component]
fn RailBox(to: Binding, rail: Rail) -> impl IntoView {
    let name = PolicyForm::rail_entry(rail);
    let text = to.text(&name);
    view! {
        <label class="flex min-h-6 items-center gap-3 text-sm">
            <input type="checkbox" name=name.clone() class="accent-accent size-5"
                checked=!text.get_untracked().is_empty() prop:checked=move || !text.get().is_empty()
                on:change=move |event| to.edit.run((name.clone(), if event_target_checked(&event) { "on" } else { "" }.to_owned())) />
            {rail.label()}
        </label>
    }
}
