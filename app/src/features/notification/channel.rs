//! One channel: how it fares, what it is told of, and its buttons.

use leptos::prelude::*;
use procura_engine::outbox::{Channel, ChannelState, LastResult, Topic};

use crate::{
    components::{
        badge::Badge,
        browse::counted,
        panel::{ActionButton, Disclosure, TextField},
        passkey_form::{ConfirmedButton, ConfirmedForm},
        when::When,
    },
    ui::{Hidden, Tone},
};

/// `topics` are those that the person can choose among.
#[component]
pub fn ChannelRow(channel: Channel, topics: Vec<Topic>) -> impl IntoView {
    let name = channel.name();
    let Channel { id, state, muted, last_result, waiting, given_up, .. } = channel;
    let (tone, standing) = match (state, &last_result) {
        (ChannelState::Unconfirmed, _) => (Tone::Wait, "Needs its code"),
        (ChannelState::Gone | ChannelState::Closing, _) => (Tone::Bad, "Stopped"),
        (_, Some(LastResult { problem: Some(_), .. })) => (Tone::Bad, "Failing"),
        (_, Some(_)) => (Tone::Good, "Working"),
        (_, None) => (Tone::Quiet, "Not tried"),
    };
    let id = id.to_string();
    let (middle, test) = match state {
        ChannelState::Unconfirmed => {
            (view! { <CodeForm id=id.clone() /> }.into_any(), Some("Send a new code"))
        }
        ChannelState::Active => {
            (view! { <Topics id=id.clone() topics muted /> }.into_any(), Some("Send a test"))
        }
        ChannelState::Gone | ChannelState::Closing => (().into_any(), None),
    };
    let fields = vec![("id", id)];
    view! {
        <li class="space-y-3 text-sm" data-testid="channel">
            <div class="space-y-1">
                <p class="actions justify-between font-medium"><span class="min-w-0 wrap-anywhere">{name}</span><Badge tone text=standing /></p>
                {last_result.map(|result| view! { <Outcome result waiting given_up /> })}
            </div>
            {middle}
            <div class="actions items-start">
                {test.map(|text| view! { <ActionButton action="test-channel" fields=fields.clone()>{text}</ActionButton> })}
                <ConfirmedButton action="remove-channel" fields class="btn-danger">"Remove"</ConfirmedButton>
            </div>
        </li>
    }
}

#[component]
fn Outcome(result: LastResult, waiting: u32, given_up: u32) -> impl IntoView {
    let fate = result.problem.map_or("was taken.".to_owned(), |why| format!("failed: {why}."));
    let count = |label, number: u32| {
        (number > 0).then(|| format!(" {label}: {}.", counted(number.into(), "notification")))
    };
    view! {
        <p class="text-muted text-xs wrap-anywhere">
            "The last message, on "<When at=result.at />", "{fate}
            {count("Waiting", waiting)}{count("Given up after three days", given_up)}
        </p>
    }
}

#[component]
fn CodeForm(id: String) -> impl IntoView {
    view! {
        <form method="post" action="/actions/confirm-email" class="flex items-end gap-3">
            <Hidden name="id" value=id />
            <TextField label="Code from the email" name="code" autocomplete="one-time-code" />
            <button class="btn btn-primary">"Confirm"</button>
        </form>
    }
}

#[component]
fn Topics(id: String, topics: Vec<Topic>, muted: Vec<Topic>) -> impl IntoView {
    let chosen = topics.iter().filter(|topic| !muted.contains(topic)).count();
    let label = format!("Events: {chosen} of {}", topics.len());
    let boxes = topics.into_iter().enumerate().map(|(index, topic)| view! {
        <label class="flex min-h-8 items-center gap-2">
            <input type="checkbox" name=format!("topics[{index}]") value=topic.as_ref().to_owned()
                checked=!muted.contains(&topic) class="accent-accent size-4 shrink-0" />
            {topic.label()}
        </label>
    });
    let boxes = boxes.collect_view();
    view! {
        <Disclosure id=format!("topics-{id}") label>
            <ConfirmedForm action="choose-topics" class="grid gap-3">
                <Hidden name="id" value=id />
                <div class="grid gap-x-4 sm:grid-cols-2">{boxes}</div>
                <button class="btn sm:w-fit">"Save events"</button>
            </ConfirmedForm>
        </Disclosure>
    }
}
