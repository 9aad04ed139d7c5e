use leptos::prelude::*;
use procura_engine::DeliveryAddress;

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

#[server(prefix = "/actions", endpoint = "save-address")]
async fn save_address(#[server(default)] address: DeliveryAddress) -> Reply {
    act(|visit| async move {
        visit.engine.set_delivery_address(visit.account()?, Some(address)).await?;
        Ok(Onward::back().saying("The address is saved."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "remove-address")]
async fn remove_address() -> Reply {
    act(|visit| async move {
        visit.engine.set_delivery_address(visit.account()?, None).await?;
        Ok(Onward::back().saying("The address is removed. Orders already paid keep theirs."))
    })
    .await
}
