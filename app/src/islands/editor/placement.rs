//! Whom a draft is for, and which budget it draws on.

use leptos::{ev::Event, prelude::*};
use procura_gate::{Currency, Policy, PolicyForm};
use serde::{Deserialize, Serialize};

use crate::ui::{Hidden, Labelled, TextArea};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recipient {
    #[default]
    Agent,
    /// A budget that its signer holds, or any budget that is being changed.
    Oneself,
    /// A budget for each of these people, by invitation.
    People,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldBudget {
    pub id: String,
    pub name: String,
    pub currency: Currency,
    pub time_zone: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Placement {
    pub recipient: Recipient,
    /// As typed.
    pub names: String,
    /// A budget's id or `OWN_WALLET`. It is empty until the person chooses.
    pub draws_on: String,
    /// Those that they can choose from.
    pub budgets: Vec<HeldBudget>,
    pub offers_wallet: bool,
    /// That of the mandate being changed.
    pub kept_currency: Option<Currency>,
}

impl Placement {
    pub const OWN_WALLET: &str = "wallet";

    pub fn parent(&self) -> Option<&str> {
        Some(self.draws_on.as_str()).filter(|id| !["", Self::OWN_WALLET].contains(id))
    }

    pub fn budget(&self) -> Option<&HeldBudget> {
        self.budgets.iter().find(|budget| budget.id == self.draws_on)
    }

    /// The currency that the draft must have.
    pub fn currency(&self) -> Option<Currency> {
        self.kept_currency.or(self.budget().map(|budget| budget.currency))
    }

    /// Sets what the readback says of it. The server fills in the holder's passkeys.
    pub fn apply(&self, policy: &mut Policy) {
        policy.parent = self.parent().map(str::to_owned);
        policy.holder = (self.recipient != Recipient::Agent).then(Vec::new);
        policy.fit_version();
    }

    /// Gives the form the currency and the zone of the budget that it draws on.
    pub fn set_defaults(&self, form: &mut PolicyForm) {
        if let Some(budget) = self.budget() {
            form.set("currency", budget.currency);
            form.set("timeZone", &budget.time_zone);
        }
    }
}

/// `name` is the agent's or the budget's. `moved` runs when another budget is chosen.
#[component]
pub fn PlacementFields(
    placement: RwSignal<Placement>,
    name: String,
    agent_key: String,
    moved: Callback<()>,
) -> impl IntoView {
    let Placement { recipient, names, draws_on, budgets, offers_wallet, .. } =
        placement.get_untracked();
    let choose = move |event: Event| {
        placement.write().draws_on = event_target_value(&event);
        moved.run(());
    };
    let parent = (!budgets.is_empty()).then(|| {
        let unchosen = draws_on.is_empty().then(|| (String::new(), "Choose one".to_owned()));
        let wallet = offers_wallet.then(|| (Placement::OWN_WALLET.to_owned(), "No budget: my own wallet".to_owned()));
        let options = unchosen.into_iter().chain(budgets.into_iter().map(|it| (it.id, it.name))).chain(wallet);
        let options = options.map(|(id, name)| view! { <option selected=id == draws_on value=id.clone()>{name}</option> });
        let options = options.collect_view();
        view! { <Labelled label="Draws on"><select name="drawsOn" required class="field sm:max-w-xs" on:change=choose>{options}</select></Labelled> }
    });
    let name_field = |label: String| view! { <Labelled label><input name="agentName" value=name required class="field sm:max-w-xs" /></Labelled> };
    let whom = match recipient {
        Recipient::Agent => view! {
            {name_field(PolicyForm::label("agentName"))}
            <Labelled label="Agent's public key (optional)">
                <input name="agentKey" value=agent_key autocomplete="off" spellcheck="false" aria-describedby="agent-key-help" class="field" />
            </Labelled>
            <p id="agent-key-help" class="note -mt-3">"Paste an Ed25519 or P-256 JWK, and a leaked token buys nothing: the agent must also sign each purchase."</p>
        }
        .into_any(),
        Recipient::Oneself => view! { <Hidden name="for" value="me" />{name_field("Budget's name".to_owned())} }.into_any(),
        Recipient::People => view! {
            <Hidden name="for" value="people" />
            <TextArea name="names" label="Who gets it?" value=names rows=3 class="" placeholder="One name on each line. Each gets a budget of their own." />
        }
        .into_any(),
    };
    view! { {parent}{whom} }
}
