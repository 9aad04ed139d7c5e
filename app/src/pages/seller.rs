//! The seller's view: each paid order, with the result of checking its receipt.

use leptos::prelude::*;
use procura_engine::{Purchase, PurchaseState, Result};
use procura_proof::receipt::{Approver, Mode, Rejection, VerifiedReceipt, verify_receipt};

use super::LedgerQuery;
use crate::{
    Visit,
    page::{Address, Page},
    parts::{Badge, Empty, Heading, LiveRegion, Pager, When},
    ui::{Glyph, Tone},
};

const PAGE_SIZE: u32 = 20;

pub async fn load(visit: Visit, address: Address) -> Result<Page> {
    let engine = &visit.engine;
    let mut filter = address.query::<LedgerQuery>()?.filter()?;
    filter.state = Some(PurchaseState::Paid);
    let page = engine.ledger(visit.account()?, &filter, PAGE_SIZE).await?;
    let keys = engine.jwks().await?;
    let (newest, older) = (
        filter.before.map(|_| "/seller".to_owned()),
        page.older.map(|seq| format!("/seller?before={seq}")),
    );
    let orders = page.purchases.into_iter().filter_map(|purchase| {
        let check = verify_receipt(&purchase.presented(Mode::Audit)?, &keys, engine.now());
        Some(view! { <OrderRow purchase check /> })
    });
    let orders: Vec<_> = orders.collect();
    let list = if orders.is_empty() {
        view! {
            <Empty glyph=Glyph::STORE title="No orders yet" text="An order arrives here once it is paid. Buy something as the buyer first.">
                <a href="/gate" class="btn btn-primary">"Send a cart"</a>
            </Empty>
        }
        .into_any()
    } else {
        view! { <ul class="card rows">{orders}</ul> }.into_any()
    };
    let body = view! {
        <Heading title="Orders" lead="You stand in for every demo shop, and see your own purchases as they would. Each receipt is checked against its cart as this page loads." />
        <LiveRegion id="orders">{list}<Pager newest older /></LiveRegion>
    };
    Ok(Page::new("Orders", body).live())
}

#[component]
fn OrderRow(purchase: Purchase, check: Result<VerifiedReceipt, Rejection>) -> impl IntoView {
    let (tone, text, detail) = match check.map(|receipt| receipt.claims.decision.approver) {
        Ok(Approver::Policy) => {
            (Tone::Good, "Receipt valid", "Inside the buyer's mandate".to_owned())
        }
        Ok(Approver::Human) => (Tone::Good, "Receipt valid", "Approved by the buyer".to_owned()),
        Err(reason) => (Tone::Bad, "Receipt not valid", reason.to_string()),
    };
    view! {
        <li class="grid grid-cols-[1fr_auto] items-center gap-x-6 gap-y-3 text-sm md:grid-cols-[1fr_6rem_13rem_auto]" data-testid="order">
            <div class="min-w-0">
                <p class="font-medium">{purchase.items_in_words()}</p>
                <p class="text-muted text-xs leading-5">{format!("{} · ", purchase.seller_name())}<When at=purchase.decided_at() zone=purchase.zone() /></p>
            </div>
            <p class="text-right font-semibold tabular-nums">{purchase.cart().total().to_string()}</p>
            <div class="space-y-1"><Badge tone text /><p class="text-muted text-xs">{detail}</p></div>
            <a href=format!("/purchases/{}/receipt", purchase.id) class="btn">"Receipt"</a>
        </li>
    }
}
