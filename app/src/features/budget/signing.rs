//! Signing every accepted invitation with one touch.

use leptos::prelude::*;
use procura_engine::{
    Error, Result,
    mandate::{BudgetInvitation, MAX_SIGNED_AT_ONCE, MandateDraft},
};
use procura_gate::{Policy, readback};

use super::people::name_or_visitor;
use crate::{
    components::panel::{ActionButton, Empty, Heading, Panel},
    features::mandate::approvers,
    features::mandate::signing::signature,
    layout::{
        page::{Page, PageUrl},
        problem::error_in_words,
    },
    request_context::RequestContext,
    ui::{Callout, Glyph, NamedApprovers, Preferences, Readback, Tone},
};

/// Invitations with the same terms, under the same budget.
#[derive(PartialEq)]
struct Offer {
    readback: String,
    approvers: Vec<String>,
    wishes: Vec<String>,
    parent: Option<String>,
}

pub async fn review(context: RequestContext, _: PageUrl) -> Result<Page> {
    let (mandates, account) = (&context.engine.mandates, context.account()?);
    let mut accepted = mandates.budget_invitations(account).await?;
    accepted.retain(|it| it.draft.holder_id.is_some());
    let (mut offers, mut ids, mut unsignable) =
        (Vec::<(Offer, Vec<_>)>::new(), Vec::new(), Vec::new());
    let mut later = 0;
    for invitation in accepted {
        if ids.len() == MAX_SIGNED_AT_ONCE {
            later += 1;
            continue;
        }
        let policy = match mandates.policy_to_sign(Some(account), &invitation.draft).await {
            Ok(policy) => policy,
            Err(error) => {
                let why = Some(error_in_words(&error));
                unsignable.push(view! { <Holder invitation why /> });
                continue;
            }
        };
        let (text, lines) = (readback(&policy), approvers::of_draft(&context, &policy).await?);
        let Policy { preferences: wishes, parent, .. } = policy;
        let offer = Offer { readback: text, approvers: lines, wishes, parent };
        ids.push(invitation.id.clone());
        let holder = view! { <Holder invitation why=None /> };
        match offers.iter_mut().find(|(it, _)| *it == offer) {
            Some((_, holders)) => holders.push(holder),
            None => offers.push((offer, vec![holder])),
        }
    }
    let mut panels = Vec::new();
    for (Offer { readback, approvers, wishes, parent }, holders) in offers {
        let title = match parent {
            Some(id) => format!(
                "Under {}",
                mandates.overseen(account, &id.into()).await?.mandate.agent_name
            ),
            None => "Paid from your wallet".to_owned(),
        };
        panels.push(view! {
            <Panel title>
                <Readback text=readback />
                <NamedApprovers lines=approvers />
                <Preferences wishes />
                <ul class="rows border-line border-t pt-4">{holders}</ul>
            </Panel>
        });
    }
    let back = view! { <a href="/budgets" class="btn">"Not now"</a> }.into_any();
    let ending = match ids.is_empty() {
        false => signature(&context, ("invitations", ids.join(",")), back).await?,
        true => view! {
            <Empty glyph=Glyph::DOCUMENT title="Nothing to sign" text="A budget appears here once its invitation is accepted.">
                <a href="/budgets" class="btn">"Your budgets"</a>
            </Empty>
        }
        .into_any(),
    };
    let later = (later > 0).then(|| {
        format!(
            "One signature covers {MAX_SIGNED_AT_ONCE} budgets. Come back for the other {later}."
        )
    });
    let body = view! {
        <div class="mx-auto max-w-2xl space-y-6">
            <Heading title="Review and sign" lead="Check that each account is the person whom you meant. Anyone who had the link could accept it." />
            {panels}
            {(!unsignable.is_empty()).then(|| view! { <Panel title="These cannot be signed"><ul class="rows">{unsignable}</ul></Panel> })}
            {later.map(|text| view! { <Callout tone=Tone::Info><p>{text}</p></Callout> })}
            {ending}
        </div>
    };
    Ok(Page::new("Review and sign", body))
}

/// The drafts of the invitations that the page listed. An accepted invitation never changes.
pub async fn accepted_drafts(context: &RequestContext, ids: &str) -> Result<Vec<MandateDraft>> {
    let open = context.engine.mandates.budget_invitations(context.account()?).await?;
    let draft = |id| {
        let found = open.iter().find(|it| it.id == id && it.draft.holder_id.is_some());
        found.map(|it| it.draft.clone()).ok_or(Error::NotFound("invitation"))
    };
    ids.split(',').take(MAX_SIGNED_AT_ONCE + 1).map(draft).collect()
}

#[component]
fn Holder(invitation: BudgetInvitation, why: Option<String>) -> impl IntoView {
    let BudgetInvitation { id, draft, invitee_name, .. } = invitation;
    view! {
        <li class="flex items-center justify-between gap-3 text-sm" data-testid="holder">
            <div class="min-w-0 wrap-anywhere">
                <p class="font-medium">{format!("For {}", draft.agent_name)}</p>
                <p>"Accepted by "<strong>{name_or_visitor(invitee_name)}</strong></p>
                {why.map(|why| view! { <p class="text-muted">{why}</p> })}
            </div>
            <ActionButton action="withdraw-invitation" fields=vec![("id", id)]>"Withdraw"</ActionButton>
        </li>
    }
}
