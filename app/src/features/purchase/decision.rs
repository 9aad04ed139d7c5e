//! What the gate said about a cart.

use leptos::prelude::*;
use procura_engine::purchase::{Purchase, PurchaseState};
use procura_gate::{Intent, Outcome, RuleResult, Verdict};

use super::list::Amount;
use crate::{
    components::{
        badge::{Badge, StateBadge, VerdictBadge},
        panel::{Disclosure, Empty},
        when::When,
    },
    ui::{Callout, Glyph, Tone},
};

#[component]
pub fn RuleList(outcomes: Vec<Outcome>) -> impl IntoView {
    let rows = (1..).zip(outcomes).map(|(number, Outcome { rule, result, detail, .. }): (u32, _)| {
        let emphasis = if matches!(result, RuleResult::Ask | RuleResult::Block) { "text-ink" } else { "text-muted" };
        view! {
            <li class="grid grid-cols-[1.25rem_1fr_auto] items-baseline gap-x-3 py-2 text-sm @lg:grid-cols-[1.25rem_7.5rem_1fr_auto]" data-rule=rule.as_ref().to_owned()>
                <span class="text-muted text-xs tabular-nums">{number}</span>
                <span class="font-medium">{rule.label()}</span>
                <span class=format!("col-span-2 col-start-2 row-start-2 min-w-0 @lg:col-span-1 @lg:col-start-3 @lg:row-start-1 {emphasis}")>{detail}</span>
                <span class="self-center"><Badge tone=result.into() text=result.as_ref() /></span>
            </li>
        }
    });
    view! { <ol class="divide-line @container divide-y" aria-label="The twelve rules">{rows.collect_view()}</ol> }
}

/// Why a cart was held or blocked. What would have let it pass is left out once it has been answered.
#[component]
pub fn Objections(purchase: Purchase) -> impl IntoView {
    let verdict = purchase.verdict();
    let stands = matches!(purchase.state, PurchaseState::Blocked | PurchaseState::AwaitingApproval);
    let mut reasons: Vec<_> = purchase
        .objections()
        .map(|outcome| (format!("{}.", outcome.detail), outcome.remedy.clone()))
        .collect();
    reasons
        .extend(purchase.further_problems().into_iter().map(|detail| (format!("{detail}."), None)));
    if Verdict::from(purchase.decision.facts.intent) == verdict {
        let checked = purchase.decision.facts.intent != Intent::Unavailable;
        reasons.push((
            purchase.intent_detail,
            checked.then(|| "Keep the cart to what was asked for".to_owned()),
        ));
    }
    let reasons = reasons.into_iter().map(|(detail, remedy)| view! {
        <div class="not-first:pt-2">
            <p class=stands.then_some("font-medium")>{detail}</p>
            {remedy.filter(|_| stands).map(|remedy| view! { <p data-testid="remedy">{format!("To pass: {remedy}.")}</p> })}
        </div>
    });
    let reasons = reasons.collect_view();
    (verdict != Verdict::Allow).then(|| {
        view! {
            <Callout tone=if stands { verdict.into() } else { Tone::Quiet }>
                {(!stands).then(|| view! { <p class="font-medium">"Why it needed approval"</p> })}
                {reasons}
            </Callout>
        }
    })
}

#[component]
pub fn DecisionCard(purchase: Purchase, #[prop(optional)] open: bool) -> impl IntoView {
    let (id, verdict, state) = (purchase.id.clone(), purchase.verdict(), purchase.state);
    let (outcomes, at) = (purchase.decision.outcomes(), purchase.decided_at());
    let (items, seller) = (purchase.items_in_words(), format!("{} · ", purchase.seller_name()));
    let total = view! { <Amount purchase=purchase.clone() /> };
    let state_label = purchase.state_label();
    // The newest card has an id of its own, so that it folds away when a newer one arrives.
    let rules_id = format!("rules-{id}{}", if open { "-newest" } else { "" });
    view! {
        <article class="card flex flex-col gap-4 *:last:mt-auto" data-testid="decision" data-verdict=verdict.as_ref().to_owned()>
            <div class="flex items-center justify-between gap-3">
                <div class="flex flex-wrap gap-2">
                    <VerdictBadge verdict />
                    <StateBadge state text=state_label />
                </div>
                <p class="text-right text-lg">{total}</p>
            </div>
            <div>
                <h3><a href=format!("/purchases/{id}") class="hover:underline">{items}</a></h3>
                <p class="note">{seller}<When at /></p>
            </div>
            <Objections purchase />
            {(verdict == Verdict::Allow && !open).then(|| view! {
                <Callout tone=Tone::Good><p>"No rule objected, so it needed no approval."</p></Callout>
            })}
            {(state == PurchaseState::AwaitingApproval && open).then(|| view! { <a href=format!("/approvals/{id}") class="btn self-start">"Review and approve"</a> })}
            <Disclosure id=rules_id label="The twelve rules" open><RuleList outcomes /></Disclosure>
        </article>
    }
}

/// The latest carts, the newest with its rules open.
#[component]
pub fn DecisionFeed(purchases: Vec<Purchase>) -> impl IntoView {
    let empty = purchases.is_empty();
    let announcement = purchases
        .first()
        .map(|p| format!("Latest cart: {}, {}.", p.verdict().as_ref(), p.state_label()));
    let cards = purchases
        .into_iter()
        .enumerate()
        .map(|(index, purchase)| view! { <DecisionCard purchase open=index == 0 /> });
    view! {
        <section class="min-w-0 space-y-4">
            <h2 class="text-lg">"At the gate"</h2>
            <p id="feed-status" data-live="" role="status" class="sr-only">{announcement}</p>
            <div id="feed" data-live="" class="space-y-4">
                {empty.then(|| view! {
                    <Empty glyph=Glyph::CART title="Waiting for a cart" text="Each cart that this agent sends appears here, with the result of all twelve rules." />
                })}
                {cards.collect_view()}
            </div>
        </section>
    }
}
