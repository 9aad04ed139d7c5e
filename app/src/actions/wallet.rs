use leptos::prelude::*;

use super::{Reply, act};
use crate::Onward;

#[server(prefix = "/actions", endpoint = "link-wallet")]
async fn link_wallet() -> Reply {
    act(|visit| async move {
        Ok(Onward::to(visit.engine.begin_wallet_link(visit.account()?).await?.approve_url))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "unlink-wallet")]
async fn unlink_wallet() -> Reply {
    act(|visit| async move {
        visit.engine.unlink_wallet(visit.account()?).await?;
        Ok(Onward::back().saying("The wallet is unlinked. Every purchase now waits for you."))
    })
    .await
}
