use leptos::prelude::*;
use procura_engine::{Error, Signed, StatusChange};

use super::{Reply, act, answer, assertion_field, json_field};
use crate::{Onward, Visit};

#[server(prefix = "/actions", endpoint = "confirm-mandate")]
async fn confirm_mandate(#[server(default)] draft: String) -> Reply {
    act(|visit| async move {
        let draft = json_field("draft", &draft)?;
        let account = visit.account_or_new_visitor().await?;
        Ok(show(&visit, visit.engine.confirm_mandate(&account, draft).await?))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "begin-signing")]
async fn begin_signing(#[server(default)] draft: String) -> Reply {
    answer(|visit| async move {
        let draft = json_field("draft", &draft)?;
        visit.engine.begin_signing(&visit.account_or_new_visitor().await?, draft).await
    })
    .await
}

#[server(prefix = "/actions", endpoint = "finish-signing")]
async fn finish_signing(
    #[server(default)] ceremony: String,
    #[server(default)] assertion: String,
) -> Reply {
    act(|visit| async move {
        let assertion = assertion_field(&assertion)?
            .ok_or_else(|| Error::conflict("Signing with a passkey needs JavaScript."))?;
        Ok(show(&visit, visit.engine.finish_signing(visit.account()?, &ceremony, assertion).await?))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "begin-registration")]
async fn begin_registration() -> Reply {
    answer(|visit| async move { visit.engine.begin_passkey_registration(visit.account()?).await })
        .await
}

#[server(prefix = "/actions", endpoint = "finish-registration")]
async fn finish_registration(
    #[server(default)] ceremony: String,
    #[server(default)] credential: String,
) -> Reply {
    answer(|visit| async move {
        visit.engine.finish_passkey_registration(visit.account()?, &ceremony, &credential).await
    })
    .await
}

#[server(prefix = "/actions", endpoint = "change-status")]
async fn change_status(#[server(default)] id: String, #[server(default)] change: String) -> Reply {
    act(|visit| async move {
        let account = visit.account()?;
        let change = change
            .parse()
            .map_err(|_| Error::invalid("change", "must be pause, resume or revoke"))?;
        visit.engine.change_status(account, &id, change).await?;
        Ok(Onward::back().saying(match change {
            StatusChange::Pause => {
                "Paused. Every cart is blocked until you resume, and waiting ones were released."
            }
            StatusChange::Resume => "Resumed. The agent may buy again.",
            StatusChange::Revoke => {
                "Revoked. The agent can buy nothing more, and waiting carts were released."
            }
        }))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "replace-token")]
async fn replace_token(#[server(default)] id: String) -> Reply {
    act(|visit| async move {
        visit.keep_agent_token(visit.engine.replace_agent_token(visit.account()?, &id).await?);
        Ok(Onward::back().saying("The agent has a new token. The old one no longer works."))
    })
    .await
}

fn show(visit: &Visit, signed: Signed) -> Onward {
    let page = Onward::to(format!("/mandates/{}", signed.mandate.id));
    match signed.agent_token {
        Some(token) => {
            visit.keep_agent_token(token);
            page.saying("The mandate is signed. Give your agent its token.")
        }
        None => page.saying(
            "The change is signed. The agent keeps its token, and spending so far still counts.",
        ),
    }
}
