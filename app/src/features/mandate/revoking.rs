//! Asks before a mandate is revoked, since that cannot be undone.

use leptos::prelude::*;
use procura_engine::Result;
use procura_gate::MandateStatus;

use crate::{
    components::panel::ActionButton,
    layout::{
        page::{Page, PageUrl},
        problem::Centred,
    },
    refusal::PageRefusal,
    request_context::RequestContext,
};

pub async fn revoke(context: RequestContext, url: PageUrl) -> Result<Page> {
    let mandate =
        context.engine.mandates.overseen(context.account()?, &url.id().into()).await?.mandate;
    if mandate.status == MandateStatus::Revoked {
        return Err(PageRefusal::AlreadyRevoked.because("This mandate is revoked already."));
    }
    let fields = |change: &str| vec![("id", mandate.id.to_string()), ("change", change.to_owned())];
    let (revoke, back) = (fields("revoke"), format!("/mandates/{}", mandate.id));
    let pause = (mandate.status == MandateStatus::Active).then(|| fields("pause"));
    let (eyebrow, text) = match mandate.holder_id {
        Some(_) => (
            "Budget",
            "Every agent beneath it can then buy nothing more, and carts that wait are released. What they bought stays on record. This cannot be undone. A pause stops them just as fast, and can be resumed.",
        ),
        None => (
            "Mandate",
            "Its agent can then buy nothing more, and carts that wait are released. This cannot be undone. A pause stops the agent just as fast, and you can resume later.",
        ),
    };
    let way_back = format!("Back to the {}", eyebrow.to_lowercase());
    let body = view! {
        <Centred eyebrow=eyebrow.to_owned() title=format!("Revoke {}?", mandate.agent_name) text=text.to_owned()>
            <ActionButton action="change-status" fields=revoke class="btn-danger">"Revoke for good"</ActionButton>
            {pause.map(|fields| view! { <ActionButton action="change-status" fields>"Pause instead"</ActionButton> })}
            <a href=back class="btn">{way_back}</a>
        </Centred>
    };
    Ok(Page::new("Revoke", body))
}
