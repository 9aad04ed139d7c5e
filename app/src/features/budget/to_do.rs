//! What the dashboard says of budgets.

use leptos::prelude::*;
use procura_engine::Result;

use super::{
    people::name_or_visitor,
    requirement::{requirement_panel, whom_to_ask},
};
use crate::{
    components::panel::LiveRegion,
    request_context::RequestContext,
    ui::{Callout, Tone},
};

/// What waits for the viewer, and with `has_no_agent` the budgets that they could start from.
pub async fn budget_news(context: &RequestContext, has_no_agent: bool) -> Result<AnyView> {
    let (engine, account) = (&context.engine, context.account()?);
    let (mandates, mut lines) = (&engine.mandates, Vec::new());
    if !mandates.requests_to(account, 1).await?.is_empty() {
        lines.push(line("Someone asks you for more.".to_owned(), "/budgets", "See the request"));
    }
    if mandates.budget_invitations(account).await?.iter().any(|it| it.draft.holder_id.is_some()) {
        let text = "An invitation of yours was accepted.".to_owned();
        lines.push(line(text, "/budgets/sign", "Review and sign"));
    }
    if has_no_agent {
        lines.extend(whom_to_ask(context).await?);
        for budget in mandates.usable_budgets(account).await? {
            let policy = budget.policy();
            let left = policy.money(engine.purchases.budget(&budget).await?.remaining_cents.0);
            let (name, period) = (&budget.agent_name, policy.budget.period.current());
            let text = format!("Your budget “{name}” has {left} left {period}.");
            lines.push(line(text, &format!("/budgets/{}", budget.id), "Open it"));
        }
    }
    let (question, waiting) = (requirement_panel(context, true).await?, unsigned(context).await?);
    Ok(view! { <LiveRegion id="budget-news" class="space-y-4 empty:hidden">{question}{waiting}{lines}</LiveRegion> }.into_any())
}

/// The budgets that the viewer has accepted, and that their givers have yet to sign.
pub async fn unsigned(context: &RequestContext) -> Result<Vec<AnyView>> {
    let accepted = context.engine.mandates.accepted_invitations(context.account()?).await?;
    let notices = accepted.into_iter().map(|it| {
        let text = format!(
            "The budget that you accepted waits for {} to sign it.",
            name_or_visitor(it.giver_name)
        );
        view! { <Callout tone=Tone::Wait><p data-testid="unsigned">{text}</p></Callout> }.into_any()
    });
    Ok(notices.collect())
}

fn line(text: String, href: &str, link: &'static str) -> AnyView {
    let href = href.to_owned();
    view! { <Callout tone=Tone::Info><p>{text}" "<a href=href class="link">{link}</a></p></Callout> }.into_any()
}
