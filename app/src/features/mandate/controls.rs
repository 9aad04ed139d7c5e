//! A mandate's status, and what the viewer may do about it.

use leptos::prelude::*;
use procura_engine::{
    Result,
    mandate::{Overseen, SignerStatus},
};
use procura_gate::MandateStatus;

use crate::{
    components::{badge::Badge, panel::ActionButton, passkey_form::ConfirmedButton},
    request_context::RequestContext,
    ui::{Glyph, Tone},
};

pub fn status_badge(context: &RequestContext, overseen: &Overseen) -> AnyView {
    let Overseen { mandate, stopped_above, .. } = overseen;
    let now = context.engine.now();
    let (tone, glyph, text) = match mandate.status {
        MandateStatus::Revoked => (Tone::Bad, Glyph::CROSS, "Revoked"),
        _ if mandate.has_expired(now) => (Tone::Quiet, Glyph::DASH, "Ended"),
        _ if overseen.is_over(now) => (Tone::Quiet, Glyph::DASH, "Ended above"),
        MandateStatus::Paused => (Tone::Wait, Glyph::CLOCK, "Paused"),
        _ if stopped_above.is_some() => (Tone::Wait, Glyph::CLOCK, "Paused above"),
        MandateStatus::Active => (Tone::Good, Glyph::CHECK, "Active"),
    };
    view! { <Badge tone glyph text /> }.into_any()
}

pub async fn controls(context: &RequestContext, overseen: &Overseen) -> Result<Option<AnyView>> {
    let id = overseen.mandate.id.to_string();
    let (change, revoke) = (format!("/mandates/{id}/change"), format!("/mandates/{id}/revoke"));
    let toggle = match overseen.mandate.status {
        MandateStatus::Revoked => return Ok(None),
        MandateStatus::Active => {
            let fields = vec![("id", id), ("change", "pause".to_owned())];
            Some(
                view! { <ActionButton action="change-status" fields>"Pause"</ActionButton> }
                    .into_any(),
            )
        }
        MandateStatus::Paused => resume_button(context, overseen).await?,
    };
    let may_change = may_sign(context, overseen).await?;
    Ok(Some(
        view! {
            {may_change.then(|| view! { <a href=change class="btn">"Change"</a> })}
            {toggle}
            <a href=revoke class="btn btn-danger">"Revoke"</a>
        }
        .into_any(),
    ))
}

pub async fn resume_button(
    context: &RequestContext,
    overseen: &Overseen,
) -> Result<Option<AnyView>> {
    let own = overseen.mandate.account_id == context.account()?.id;
    let offered = overseen.may_resume() && (!own || may_sign(context, overseen).await?);
    let action = if own { "resume-mandate" } else { "resume-budget" };
    let fields = vec![("id", overseen.mandate.id.to_string())];
    Ok(offered
        .then(|| view! { <ConfirmedButton action fields>"Resume"</ConfirmedButton> }.into_any()))
}

/// Whether the viewer signed it, and could sign for it again.
pub async fn may_sign(context: &RequestContext, overseen: &Overseen) -> Result<bool> {
    let (mandates, account, mandate) =
        (&context.engine.mandates, context.account()?, &overseen.mandate);
    let revoked =
        [Some(mandate.status), overseen.stopped_above].contains(&Some(MandateStatus::Revoked));
    Ok(mandate.account_id == account.id
        && !revoked
        && mandates.signer_status(account, mandate).await? == SignerStatus::Usable
        && (mandate.depth > 0 || mandates.must_draw_on_budget(account).await?.is_none()))
}
