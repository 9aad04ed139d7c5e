//! Times, all in the one zone of the person who is looking.

use jiff::{Timestamp, tz::TimeZone};
use leptos::prelude::*;
use procura_engine::{Engine, Result, identity::Account};

/// The zone of the person's newest mandate or else of their budget, or UTC if they have none.
#[derive(Clone)]
pub struct ViewerZone(TimeZone);

impl ViewerZone {
    pub async fn of(engine: &Engine, account: &Account) -> Result<Self> {
        let mut mandates = engine.mandates.list(account).await?;
        if mandates.is_empty() {
            mandates = engine.mandates.budgets(account).await?;
        }
        Ok(Self(mandates.first().map_or(TimeZone::UTC, |mandate| mandate.zone())))
    }
}

#[component]
pub fn When(at: Timestamp) -> impl IntoView {
    let zone = use_context::<ViewerZone>().map_or(TimeZone::UTC, |zone| zone.0);
    let text = at.to_zoned_datetime(zone).strftime("%-d %b, %H:%M %Z").to_string();
    view! { <time datetime=format!("{at:.0}") class="whitespace-nowrap">{text}</time> }
}
