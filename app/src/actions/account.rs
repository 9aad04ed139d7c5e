use leptos::prelude::*;
use procura_engine::{Error, NewMember};

use super::{Reply, act, answer, assertion_field, json_field};
use crate::Onward;

#[server(prefix = "/actions", endpoint = "begin-joining")]
async fn begin_joining(#[server(default)] invitation: String) -> Reply {
    answer(|visit| async move { visit.engine.begin_joining(&invitation).await }).await
}

#[server(prefix = "/actions", endpoint = "finish-joining")]
async fn finish_joining(
    #[server(default)] invitation: String,
    #[server(default)] ceremony: String,
    #[server(default)] credential: String,
) -> Reply {
    act(|visit| async move {
        if credential.is_empty() {
            return Err(needs_script());
        }
        let account = visit.engine.finish_joining(&invitation, &ceremony, &credential).await?;
        visit.sign_in(&account).await?;
        Ok(Onward::to("/dashboard").saying("Your passkey is saved, and you are signed in."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "begin-sign-in")]
async fn begin_sign_in() -> Reply {
    answer(|visit| async move { visit.engine.begin_sign_in().await }).await
}

#[server(prefix = "/actions", endpoint = "finish-sign-in")]
async fn finish_sign_in(
    #[server(default)] ceremony: String,
    #[server(default)] assertion: String,
) -> Reply {
    act(|visit| async move {
        let assertion = assertion_field(&assertion)?.ok_or_else(needs_script)?;
        visit.sign_in(&visit.engine.finish_sign_in(&ceremony, &assertion).await?).await?;
        Ok(Onward::back())
    })
    .await
}

#[server(prefix = "/actions", endpoint = "begin-adding-passkey")]
async fn begin_adding_passkey(
    #[server(default)] ceremony: String,
    #[server(default)] assertion: String,
) -> Reply {
    answer(|visit| async move {
        let assertion = json_field("assertion", &assertion)?;
        visit.engine.begin_adding_passkey(visit.account()?, &ceremony, &assertion).await
    })
    .await
}

#[server(prefix = "/actions", endpoint = "add-passkey")]
async fn add_passkey(
    #[server(default)] ceremony: String,
    #[server(default)] credential: String,
) -> Reply {
    act(|visit| async move {
        if credential.is_empty() {
            return Err(needs_script());
        }
        visit.engine.finish_passkey_registration(visit.account()?, &ceremony, &credential).await?;
        Ok(Onward::back().saying("The passkey is added."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "remove-passkey")]
async fn remove_passkey(#[server(default)] id: String) -> Reply {
    act(|visit| async move {
        visit.engine.remove_passkey(visit.account()?, &id).await?;
        Ok(Onward::back().saying("The passkey is removed."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "end-session")]
async fn end_session(#[server(default)] id: String) -> Reply {
    act(|visit| async move {
        visit.engine.end_session(visit.account()?, &id).await?;
        if visit.session_id() != Some(id) {
            return Ok(Onward::back().saying("That browser is signed out."));
        }
        visit.forget_tokens();
        Ok(Onward::to("/").saying("You are signed out."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "invite")]
async fn invite(#[server(default)] name: String, #[server(default)] may_sell: bool) -> Reply {
    act(|visit| async move {
        let member = NewMember { name, operator: false, may_sell };
        visit.keep_invitation(visit.engine.invite(visit.account()?, member).await?.url);
        Ok(Onward::back())
    })
    .await
}

#[server(prefix = "/actions", endpoint = "allow-selling")]
async fn allow_selling(#[server(default)] id: String, #[server(default)] allow: bool) -> Reply {
    act(|visit| async move {
        visit.engine.allow_selling(visit.account()?, &id, allow).await?;
        Ok(Onward::back().saying(if allow {
            "They may now sell."
        } else {
            "They may no longer sell, and their shops are closed to buyers."
        }))
    })
    .await
}

fn needs_script() -> Error {
    Error::conflict("Using a passkey needs JavaScript.")
}
