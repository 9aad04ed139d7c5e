use leptos::prelude::*;
use procura_engine::time_zone;

use super::{Reply, act};
use crate::{Onward, parts::Section};

#[server(prefix = "/actions", endpoint = "start-tour")]
async fn start_tour(#[server(default)] zone: String) -> Reply {
    act(|visit| async move {
        visit.engine.require_demo()?;
        let account = visit.account_or_new_visitor().await?;
        let zone = if time_zone(&zone).is_ok() { &zone } else { "UTC" };
        let signed = visit.engine.start_tour(&account, zone).await?;
        if let Some(token) = signed.agent_token {
            visit.keep_agent_token(token);
        }
        Ok(Onward::to(format!("/tour/{}", signed.mandate.id)))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "enter")]
async fn enter(#[server(default)] role: String) -> Reply {
    act(|visit| async move {
        visit.engine.require_demo()?;
        visit.account_or_new_visitor().await?;
        Ok(Onward::to(Section::at(&role).path()))
    })
    .await
}
