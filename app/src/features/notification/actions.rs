//! Adding, confirming, trying, changing and removing a channel.

use leptos::prelude::*;
use procura_engine::{
    Error, Result,
    id::ChannelId,
    notification::{AddChannel, ChannelKind, ChooseTopics, RemoveChannel},
    outbox::{ChannelState, Topic},
};

use crate::{
    form_action::{
        confirming::confirmed_form_action,
        run::{Reply, form_action},
    },
    refusal::PageRefusal,
    request_context::{Redirect, RequestContext},
};

#[server(name = AddChannelForm, prefix = "/actions", endpoint = "add-channel")]
async fn add_channel(
    #[server(default)] kind: String,
    #[server(default)] address: String,
    #[server(default)] device_name: String,
    #[server(default)] passkey: String,
) -> Reply {
    let action = match kind.parse() {
        Ok(ChannelKind::Push) if address.is_empty() => {
            Err(PageRefusal::NeedsJavascript.because("Subscribing a browser needs JavaScript."))
        }
        Ok(kind) => Ok(AddChannel { kind, address, device_name }),
        Err(_) => Err(Error::invalid("kind", "must be push, email, ntfy or webhook")),
    };
    confirmed_form_action(passkey, action, |context, confirmed| async move {
        let channel = context.engine.notifications.add_channel(confirmed).await?;
        send_test(&context, &channel.id).await
    })
    .await
}

#[server(prefix = "/actions", endpoint = "test-channel")]
async fn test_channel(#[server(default)] id: ChannelId) -> Reply {
    form_action(|context| async move { send_test(&context, &id).await }).await
}

#[server(prefix = "/actions", endpoint = "confirm-email")]
async fn confirm_email(#[server(default)] id: ChannelId, #[server(default)] code: String) -> Reply {
    form_action(|context| async move {
        context.engine.notifications.confirm_email(context.account()?, &id, &code).await?;
        Ok(Redirect::back().saying("The address is confirmed."))
    })
    .await
}

#[server(name = ChooseTopicsForm, prefix = "/actions", endpoint = "choose-topics")]
async fn choose_topics(
    #[server(default)] id: ChannelId,
    #[server(default)] topics: Vec<Topic>,
    #[server(default)] passkey: String,
) -> Reply {
    let action = Ok(ChooseTopics { channel_id: id, topics });
    confirmed_form_action(passkey, action, |context, confirmed| async move {
        context.engine.notifications.choose_topics(confirmed).await?;
        Ok(Redirect::back().saying("Your choice is saved."))
    })
    .await
}

#[server(name = RemoveChannelForm, prefix = "/actions", endpoint = "remove-channel")]
async fn remove_channel(
    #[server(default)] id: ChannelId,
    #[server(default)] passkey: String,
) -> Reply {
    let action = Ok(RemoveChannel { channel_id: id });
    confirmed_form_action(passkey, action, |context, confirmed| async move {
        context.engine.notifications.remove_channel(confirmed).await?;
        Ok(Redirect::back().saying("The channel is removed."))
    })
    .await
}

async fn send_test(context: &RequestContext, id: &ChannelId) -> Result<Redirect> {
    let channel = context.engine.notifications.send_test(context.account()?, id).await?;
    Ok(Redirect::back().saying(match channel.state {
        ChannelState::Unconfirmed => {
            format!("A code was sent to {}. Enter it below.", channel.label)
        }
        _ => format!("A test was sent to {}.", channel.name()),
    }))
}
