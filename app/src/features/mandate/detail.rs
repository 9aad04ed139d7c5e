//! One mandate's page.

use leptos::prelude::*;
use procura_engine::{
    Result,
    mandate::{Revision, SignerStatus},
    purchase::HistoryFilter,
};
use procura_gate::{MandateStatus, Rail};
use procura_proof::mandate::Confirmation;

use super::{
    components::{BudgetMeter, MandateControls, StatusBadge, why_no_carts},
    connect::{AgentKeyNote, ConnectAgent},
    keep_evidence::KeepEvidence,
    limits::{limits_left, not_now},
    notices::notices,
    tokens::Tokens,
};
use crate::{
    components::{
        badge::Badge,
        panel::{Disclosure, Heading, LiveRegion, Panel},
    },
    features::purchase::{decision::DecisionFeed, receipt_token::ReceiptToken},
    features::wallet::no_address::address_notice,
    layout::page::{Page, PageUrl},
    request_context::RequestContext,
    ui::{Callout, Glyph, Preferences, Readback, Tone},
};

pub async fn show(context: RequestContext, url: PageUrl) -> Result<Page> {
    let (engine, account) = (&context.engine, context.account()?);
    let mandate = engine.mandates.get(account, &url.id().into()).await?;
    let budget = engine.purchases.budget(&mandate).await?;
    let (limits, not_now) = (limits_left(engine, &mandate).await?, not_now(engine, &mandate)?);
    let filter = HistoryFilter { mandate_id: Some(mandate.id.clone()), ..HistoryFilter::default() };
    let purchases = engine.purchases.history(account, &filter, 3).await?.purchases;
    let (id, status, policy) = (mandate.id.clone(), mandate.status, mandate.policy().clone());
    let (expired, usable) = (mandate.has_expired(engine.now()), status != MandateStatus::Revoked);
    let needs_wallet = usable
        && engine.payments.saves_wallets(Rail::for_currency(policy.currency))
        && engine.payments.wallet(account).await?.is_none();
    let (token, origin, gate) =
        (context.agent_token(&id).await, engine.site.origin(), format!("/gate?mandate={id}"));
    let (signer, credentials) = (
        engine.mandates.signer_status(context.account()?, &mandate).await?,
        engine.mandates.credentials(&mandate).await?,
    );
    let (can_add, notices) = (usable && signer == SignerStatus::Usable, notices(&mandate, signer));
    let takes_carts = can_add && why_no_carts(&mandate).is_none();
    let connect = can_add
        .then(|| view! { <ConnectAgent mandate_id=id.to_string() origin token takes_carts /> });
    let tokens = (can_add || (usable && !credentials.is_empty()))
        .then(|| view! { <Tokens mandate_id=id.to_string() credentials can_add /> });
    let no_address = address_notice(&context, &mandate).await?.filter(|_| usable);
    let evidence = view! { <KeepEvidence mandate_id=id.to_string() passkey=mandate.current.claims.passkey.is_some() /> };
    let body = view! {
        <Heading title=mandate.agent_name>
            {takes_carts.then(|| view! { <a href=gate class="btn btn-primary max-sm:w-full">"Send a cart"</a> })}
            <MandateControls id=id.to_string() status signer />
        </Heading>
        {notices}
        {no_address}
        {needs_wallet.then(|| view! {
            <Callout tone=Tone::Info>
                <p>"No wallet is saved, so every purchase will wait for you. " <a href="/wallet" class="link">"Save a PayPal wallet"</a></p>
            </Callout>
        })}
        <div class="grid items-start gap-6 lg:grid-cols-2">
            <div class="min-w-0 space-y-6">
                <LiveRegion id="standing" class="card space-y-4">
                    <StatusBadge status expired />
                    {not_now}
                    <BudgetMeter policy budget />
                    {limits}
                </LiveRegion>
                <SignedTerms revision=mandate.current />
                {evidence}
            </div>
            <div class="min-w-0 space-y-6">{connect}{tokens}<DecisionFeed purchases /></div>
        </div>
    };
    Ok(Page::new("Mandate", body).live())
}

#[component]
fn SignedTerms(revision: Revision) -> impl IntoView {
    let (tone, glyph, text) = match revision.claims.confirmation {
        Confirmation::Passkey => (Tone::Info, Glyph::KEY, "Signed with a passkey"),
        Confirmation::Session => (Tone::Quiet, Glyph::INFO, "Confirmed in a browser session"),
    };
    let terms = revision.claims.terms;
    view! {
        <Panel title="What you signed">
            <div class="actions">
                <Badge tone glyph text />
                <span class="note">{format!("Revision {}", terms.revision)}</span>
            </div>
            <Readback text=terms.readback />
            <Preferences wishes=terms.policy.preferences />
            {terms.cnf.map(|binding| view! { <AgentKeyNote key=binding.jwk /> })}
            <Disclosure id="mandate-token" label="The signed mandate"><ReceiptToken jws=revision.jws /></Disclosure>
        </Panel>
    }
}
