//! Who has an account, who may sell, and the invitation for the next person.

use leptos::prelude::*;
use procura_engine::{Profile, Result};

use crate::{
    Visit,
    islands::CopyButton,
    page::{Address, Page},
    parts::{ActionButton, Badge, Heading, Panel, TextField},
    ui::{Glyph, Tone},
};

pub async fn people(visit: Visit, _: Address) -> Result<Page> {
    let members = visit.engine.members(visit.account()?).await?;
    let rows = members.into_iter().map(|member| view! { <Member member /> }).collect_view();
    let invitation = visit.invitation().await.map(|(name, url)| view! {
        <Panel title=format!("Send this link to {name}")>
            <p class="note">"It works once, for seven days. Whoever opens it first gets the account."</p>
            <p class="code" data-testid="invitation">{url.clone()}</p>
            <CopyButton text=url label="Copy link".to_owned() />
        </Panel>
    });
    let body = view! {
        <Heading title="People" lead="Nobody joins or sells without you, since you answer for their chargebacks." />
        {invitation}
        <div class="grid items-start gap-6 lg:grid-cols-[3fr_2fr]">
            <Panel title="Members"><ul class="rows">{rows}</ul></Panel>
            <Panel title="Invite someone">
                <form method="post" action="/actions/invite" class="space-y-4">
                    <TextField label="Name" name="name" />
                    <label class="flex min-h-6 items-center gap-2 text-sm">
                        <input type="checkbox" name="may_sell" value="true" class="accent-accent size-4" />"May open shops"
                    </label>
                    <button class="btn btn-primary">"Make an invitation"</button>
                </form>
            </Panel>
        </div>
    };
    Ok(Page::new("People", body))
}

#[component]
fn Member(member: Profile) -> impl IntoView {
    let Profile { id, name, operator, may_sell, passkeys, .. } = member;
    let fields = vec![("id", id), ("allow", (!may_sell).to_string())];
    view! {
        <li class="flex flex-wrap items-center justify-between gap-3 text-sm" data-testid="member">
            <p class="actions min-w-0">
                <span class="font-medium wrap-anywhere">{name}</span>
                {operator.then(|| view! { <Badge tone=Tone::Info glyph=Glyph::KEY text="Operator" /> })}
                {may_sell.then(|| view! { <Badge tone=Tone::Good glyph=Glyph::STORE text="May sell" /> })}
                {(passkeys == 0).then(|| view! { <Badge tone=Tone::Quiet glyph=Glyph::CLOCK text="Invited" /> })}
            </p>
            <ActionButton action="allow-selling" fields>{if may_sell { "Stop selling" } else { "Allow selling" }}</ActionButton>
        </li>
    }
}
