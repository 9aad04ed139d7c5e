//! The list of purchases, with its filters, pages and export.

use leptos::prelude::*;
use procura_engine::{
    Error, Result,
    purchase::{HistoryFilter, PurchaseState},
};
use procura_gate::Verdict;
use serde::{Deserialize, Serialize};

use crate::{
    components::panel::{Empty, LiveRegion},
    features::purchase::list::{Pager, PurchaseList},
    request_context::RequestContext,
    ui::{Glyph, Hidden, Icon, Labelled},
};

const PAGE_SIZE: u32 = 10;

/// The filter as it appears in a URL's query, where an empty value means any.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HistoryQuery {
    /// An operator's view, of everyone's purchases.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
    pub mandate: String,
    /// A budget, for the purchases of all that draws on it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub beneath: String,
    q: String,
    verdict: String,
    state: String,
    before: Option<u64>,
}

impl HistoryQuery {
    pub fn filter(&self) -> Result<HistoryFilter> {
        fn given<T: std::str::FromStr>(name: &str, text: &str) -> Result<Option<T>> {
            let value = Some(text).filter(|text| !text.is_empty()).map(str::parse).transpose();
            value.map_err(|_| Error::invalid(name, "is not one of the choices"))
        }
        Ok(HistoryFilter {
            beneath: given::<String>("beneath", &self.beneath)?.map(Into::into),
            as_operator: self.all,
            mandate_id: given::<String>("mandate", &self.mandate)?.map(Into::into),
            verdict: given("verdict", &self.verdict)?,
            state: given("state", &self.state)?,
            text: given("q", &self.q)?,
            before: self.before,
        })
    }

    fn at(&self, before: Option<u64>) -> String {
        serde_urlencoded::to_string(Self { before, ..self.clone() }).unwrap_or_default()
    }
}

pub async fn purchase_history(
    context: &RequestContext,
    title: &'static str,
    path: &str,
    query: HistoryQuery,
) -> Result<AnyView> {
    let page =
        context.engine.purchases.history(context.account()?, &query.filter()?, PAGE_SIZE).await?;
    let members = match query.all || !query.beneath.is_empty() {
        true => context.engine.mandates.known_names(context.account()?).await?,
        false => Default::default(),
    };
    let link = |before| format!("{path}?{}#ledger", query.at(before));
    let (newest, older) = (query.before.map(|_| link(None)), page.older.map(|seq| link(Some(seq))));
    let filtered = [&query.q, &query.verdict, &query.state].iter().any(|text| !text.is_empty());
    let rows = match (page.purchases.is_empty(), filtered) {
        (false, _) => view! { <PurchaseList purchases=page.purchases members /> }.into_any(),
        (true, true) => view! { <Empty glyph=Glyph::SLIDERS title="Nothing matches" text="Try fewer filters." /> }.into_any(),
        (true, false) => view! { <Empty glyph=Glyph::CART title="No purchases yet" text="Every cart is listed here, whether it was paid, held or blocked." /> }.into_any(),
    };
    Ok(view! {
        <section id="ledger" class="card scroll-mt-4 space-y-4">
            <div class="actions justify-between">
                <h2 class="text-lg">{title}</h2>
                <a href=format!("/ledger.csv?{}", query.at(None)) class="btn"><Icon glyph=Glyph::DOWNLOAD />"Export CSV"</a>
            </div>
            <Filters path=path.to_owned() query />
            <LiveRegion id="ledger-rows" class="space-y-4">{rows}<Pager newest older /></LiveRegion>
        </section>
    }
    .into_any())
}

#[component]
fn Filters(path: String, query: HistoryQuery) -> impl IntoView {
    let verdicts = [Verdict::Allow, Verdict::Ask, Verdict::Block]
        .map(|verdict| (verdict.as_ref().to_owned(), verdict.as_ref().to_owned()));
    let states = PurchaseState::ALL
        .iter()
        .map(|state| (state.as_ref().to_owned(), state.label().to_owned()));
    view! {
        <form method="get" action=format!("{path}#ledger") class="grid grid-cols-2 items-end gap-3 md:grid-cols-[1fr_9rem_13rem_auto]">
            <Hidden name="mandate" value=query.mandate />
            <div class="max-md:col-span-2">
                <Labelled label="Search"><input type="search" name="q" value=query.q placeholder="Item or seller" class="field" /></Labelled>
            </div>
            <Select label="Verdict" name="verdict" options=verdicts.to_vec() current=query.verdict />
            <Select label="State" name="state" options=states.collect() current=query.state />
            <button class="btn max-md:col-span-2">"Filter"</button>
        </form>
    }
}

#[component]
fn Select(
    label: &'static str,
    name: &'static str,
    options: Vec<(String, String)>,
    current: String,
) -> impl IntoView {
    let options = options.into_iter().map(|(value, text)| view! { <option selected=value == current value=value.clone()>{text}</option> }).collect_view();
    view! { <Labelled label><select name=name class="field"><option value="">"Any"</option>{options}</select></Labelled> }
}
