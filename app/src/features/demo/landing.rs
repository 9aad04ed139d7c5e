//! The landing page.

use leptos::prelude::*;
use procura_demo::DEMO_WORDS;
use procura_engine::Result;

use super::{
    household::household_button,
    questions::Questions,
    sample::{Sample, SampleCart},
};
use crate::{
    components::{badge::VerdictBadge, panel::ActionButton},
    features::purchase::trace::TraceSteps,
    layout::{
        frame::Section,
        page::{Page, PageUrl},
        problem::TourButton,
    },
    request_context::RequestContext,
    ui::{Glyph, Icon},
};

pub async fn load(context: RequestContext, _: PageUrl) -> Result<Page> {
    let demo = context.is_demo();
    let household = household_button(&context).await?;
    let Sample { story, carts } = Sample::read()?;
    let body = view! {
        <div class="space-y-20 pb-8 sm:space-y-28">
            <Hero demo carts />
            <Chapter title="One purchase, five proofs"
                lead="A sample, recorded against the PayPal simulator and signed with a throwaway key. Open any step to see what a stranger could check.">
                <TraceSteps story />
            </Chapter>
            {demo.then(|| view! { <Roles /> })}
            {household.map(|button| view! {
                <Chapter title="Share a budget" lead="For a family or an office.">
                    <div class="card space-y-4">
                        <p class="leading-relaxed">"Give each person a share of one total, in the same plain words. They sign mandates for their own agents and need no wallet. You see all that they buy, and they see nothing of each other."</p>
                        {button}
                    </div>
                </Chapter>
            })}
            <Chapter title="Fair questions" lead="What Procura guards against, and what it does not.">
                <Questions />
                <p class="mt-8"><a href="/attacks" class="link">"See hostile listings meet an agent that obeys them"</a></p>
            </Chapter>
        </div>
    };
    Ok(Page::new("Spending limits for AI agents", body))
}

#[component]
fn Hero(demo: bool, carts: Vec<SampleCart>) -> impl IntoView {
    let rows = carts.into_iter().map(|cart| {
        view! {
            <li class="grid grid-cols-[5.25rem_1fr_auto] items-start gap-x-2">
                <VerdictBadge verdict=cart.verdict />
                <span class="min-w-0">
                    <span class="block text-sm font-medium">{cart.title}</span>
                    <span class="text-muted block text-xs leading-5">{cart.reason}</span>
                </span>
                <span class="text-sm font-semibold tabular-nums">{cart.total}</span>
            </li>
        }
    });
    view! {
        <section class="grid items-center gap-12 pt-4 sm:pt-10 lg:grid-cols-[1.15fr_1fr] lg:gap-16">
            <div class="space-y-6">
                <h1 class="text-4xl leading-[1.08] sm:text-[3.4rem]">"Let an agent buy for you, " <span class="text-accent">"inside limits you sign."</span></h1>
                <p class="text-muted max-w-xl text-lg leading-relaxed">
                    "Write a mandate in plain words and sign it with a passkey. Twelve fixed rules decide every cart, PayPal pays only inside them, and each payment gets a receipt that the seller can check."
                </p>
                <div class="actions pt-2 max-sm:*:w-full">
                    {demo.then(|| view! {
                        <TourButton class="btn-primary min-h-12 w-full px-5 text-base" />
                        <a href="/mandates/new" class="btn min-h-12 px-5 text-base">"Write a mandate"</a>
                    })}
                    {(!demo).then(|| view! {
                        <a href="/dashboard" class="btn btn-primary min-h-12 px-5 text-base">"Open your dashboard"</a>
                        <a href="/verify" class="btn min-h-12 px-5 text-base">"Verify a receipt"</a>
                    })}
                </div>
                {demo.then(|| view! { <p class="note">"No sign-up. What you do here is private to this browser."</p> })}
            </div>
            <figure class="card shadow-ink/5 space-y-5 shadow-xl dark:shadow-none">
                <figcaption class="eyebrow">"A sample mandate"</figcaption>
                <blockquote class="text-xl leading-snug font-medium tracking-tight">{format!("“{DEMO_WORDS}”")}</blockquote>
                <ul class="rows border-line border-t pt-5">{rows.collect_view()}</ul>
            </figure>
        </section>
    }
}

#[component]
fn Chapter(title: &'static str, lead: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="grid gap-6 lg:grid-cols-[1fr_2.4fr] lg:gap-12">
            <div class="space-y-3">
                <h2 class="text-2xl sm:text-3xl">{title}</h2>
                <p class="text-muted leading-relaxed">{lead}</p>
            </div>
            <div class="min-w-0">{children()}</div>
        </section>
    }
}

#[component]
fn Roles() -> impl IntoView {
    let roles = [
        (
            Section::Dashboard,
            Glyph::WALLET,
            "Buyer",
            "Sign a mandate, save a wallet, and answer what is held.",
        ),
        (
            Section::Seller,
            Glyph::STORE,
            "Seller",
            "Check each receipt, accept the order, and get paid.",
        ),
        (
            Section::Operator,
            Glyph::SLIDERS,
            "Operator",
            "Balance the books, answer disputes, and watch faults heal.",
        ),
    ];
    let cards = roles.map(|(section, glyph, name, text)| view! {
        <li class="card flex flex-col gap-3">
            <span class="bg-accent-soft text-accent w-fit rounded-lg p-2"><Icon glyph class="size-5" /></span>
            <h3 class="text-lg">{name}</h3>
            <p class="note flex-1">{text}</p>
            <ActionButton action="enter" fields=vec![("role", section.path().to_owned())] class="w-full">
                {format!("Enter as {}", name.to_lowercase())}
            </ActionButton>
        </li>
    });
    view! {
        <Chapter title="Pick a role" lead="You can switch at any time. All three see your own purchases, and nobody else's.">
            <ul class="grid gap-4 sm:grid-cols-3">{cards}</ul>
        </Chapter>
    }
}
