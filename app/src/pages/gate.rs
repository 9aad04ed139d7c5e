//! Build a cart as an agent would, and watch the rules decide it.

use leptos::prelude::*;
use procura_engine::{Browse, LedgerFilter, Product, Result, new_id};
use procura_gate::{Currency, Money};
use serde::Deserialize;

use crate::{
    Visit,
    page::{Address, Page},
    parts::{
        ConnectAgent, DecisionFeed, Heading, MandateTabs, NoMandate, PageLinks, Panel, Place,
        SearchBox, Tabs, chosen, why_no_carts,
    },
    ui::{Glyph, Hidden, Icon, Labelled},
};

const FEED_LENGTH: u32 = 5;
const FIRST_SELLER: &str = "ravi-spices";
const FIRST_RUPEE_SELLER: &str = "kaveri-bazaar";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    mandate: String,
    seller: Option<String>,
}

pub async fn load(visit: Visit, address: Address) -> Result<Page> {
    let (engine, account, choice) = (&visit.engine, visit.account()?, address.query::<Choice>()?);
    let heading = view! { <Heading title="Watch the gate" lead="Send a cart as your agent would. Carts from the agent itself arrive here too." /> };
    let mandates = engine.mandates(account).await?;
    let Some(mandate) = chosen(&mandates, &choice.mandate) else {
        return Ok(Page::new("Gate", view! { {heading}<NoMandate demo=engine.is_demo() /> }));
    };
    let (id, no_carts) = (mandate.id.clone(), why_no_carts(mandate));
    let in_rupees = mandate.policy().currency == Currency::INR;
    let first = if in_rupees { FIRST_RUPEE_SELLER } else { FIRST_SELLER };
    let slug = choice.seller.unwrap_or_else(|| first.to_owned());
    let browse = address.query::<Browse>()?;
    let found = engine.browse_catalog(account.into(), &slug, &browse).await?;
    let place =
        Place::new("/gate", &browse, &found).keeping("mandate", &id).keeping("seller", &slug);
    let sellers = engine.sellers(account.into()).await?.into_iter().map(|seller| {
        (seller.name, format!("/gate?mandate={id}&seller={}", seller.slug), seller.slug == slug)
    });
    let sellers = sellers.collect();
    let filter = LedgerFilter { mandate_id: Some(id.clone()), ..LedgerFilter::default() };
    let purchases = engine.ledger(account, &filter, FEED_LENGTH).await?.purchases;
    let token = visit.agent_token(&id).await;
    let builder = match no_carts {
        Some(why) => {
            view! { <Panel title="No cart to build"><p class="note">{why}</p></Panel> }.into_any()
        }
        None => {
            view! { <CartBuilder mandate_id=id.clone() slug products=found.rows place sellers /> }
                .into_any()
        }
    };
    let body = view! {
        {heading}
        <MandateTabs mandates current=id.clone() path="/gate" />
        <div class="grid items-start gap-6 lg:grid-cols-[5fr_6fr] lg:grid-rows-[auto_1fr]">
            {builder}
            <div id="latest" class="min-w-0 scroll-mt-96 max-lg:scroll-mt-4 lg:row-span-2"><DecisionFeed purchases /></div>
            <ConnectAgent mandate_id=id origin=engine.origin() token />
        </div>
    };
    Ok(Page::new("Gate", body).live())
}

#[component]
fn CartBuilder(
    mandate_id: String,
    slug: String,
    products: Vec<Product>,
    place: Place,
    sellers: Vec<(String, String, bool)>,
) -> impl IntoView {
    let rows = products
        .into_iter()
        .enumerate()
        .map(|(index, product)| view! { <ProductRow index product /> })
        .collect_view();
    view! {
        <Panel title="Build a cart">
            <Tabs label="Sellers" tabs=sellers />
            <SearchBox place=place.clone() label="Search this shop" />
            // The fragment outlives the redirect, and brings a narrow screen to the verdict.
            <form method="post" action="/actions/send-cart#latest" class="space-y-4">
                <Hidden name="mandate" value=mandate_id />
                <Hidden name="seller" value=slug />
                <Hidden name="form_id" value=new_id() />
                <ul class="divide-line divide-y">{rows}</ul>
                <PageLinks place />
                <Labelled label="What did you ask for? (optional)">
                    <input name="request" maxlength="2000" placeholder="Something for a curry" class="field" />
                </Labelled>
                <button class="btn btn-primary w-full">"Send to the gate"<Icon glyph=Glyph::ARROW /></button>
            </form>
        </Panel>
    }
}

#[component]
fn ProductRow(index: usize, product: Product) -> impl IntoView {
    let stock = if product.stock == Some(0) { " · out of stock" } else { "" };
    view! {
        <li class="grid grid-cols-[1fr_auto_4.5rem] items-center gap-3 py-2.5 text-sm">
            <div class="min-w-0">
                <p class="font-medium">{product.title.clone()}</p>
                <p class="text-muted text-xs first-letter:uppercase">{format!("{}{stock}", product.category.label())}</p>
                <Hidden name=format!("rows[{index}][sku]") value=product.sku />
            </div>
            <p class="tabular-nums">{Money::new(product.price_cents, product.currency).to_string()}</p>
            <input type="number" name=format!("rows[{index}][quantity]") min="0" max="9999" placeholder="0" class="field"
                aria-label=format!("Quantity of {}", product.title) />
        </li>
    }
}
