//! Approving or declining a held purchase.

use leptos::prelude::*;
use procura_engine::{
    Result,
    id::PurchaseId,
    purchase::{PurchaseRefusal, PurchaseState},
};

use crate::{
    form_action::run::{Reply, assertion_field, form_action},
    request_context::Redirect,
};

#[server(prefix = "/actions", endpoint = "approve")]
async fn approve(
    #[server(default)] id: PurchaseId,
    #[server(default)] assertion: String,
    #[server(default)] then: String,
) -> Reply {
    form_action(|context| async move {
        let account = context.account()?;
        let purchases = &context.engine.purchases;
        let approved = purchases.approve(account, &id, assertion_field(&assertion)?).await;
        let status = purchases.approval_status(account, &id).await?;
        let (page, waits) =
            (status.page(), status.purchase.state == PurchaseState::AwaitingApproval);
        unless_repeated(
            approved,
            status.purchase.was_approved() || (waits && status.has_approved),
        )?;
        context.await_payment(status.purchase).await?;
        // Joined to our own origin, so that it cannot lead anywhere else.
        Ok(if then.starts_with('/') {
            Redirect::to(context.engine.site.url(&then))
        } else if waits {
            Redirect::to(format!("/approvals/{id}"))
                .saying("You have approved it. It is paid once the others have too.")
        } else {
            Redirect::to(page).saying("Approved.")
        })
    })
    .await
}

#[server(prefix = "/actions", endpoint = "begin-checkout")]
async fn begin_checkout(
    #[server(default)] id: PurchaseId,
    #[server(default)] assertion: String,
) -> Reply {
    form_action(|context| async move {
        Ok(Redirect::to(
            context
                .engine
                .purchases
                .begin_checkout(context.account()?, &id, assertion_field(&assertion)?)
                .await?,
        ))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "decline")]
async fn decline(#[server(default)] id: PurchaseId) -> Reply {
    form_action(|context| async move {
        let (purchases, account) = (&context.engine.purchases, context.account()?);
        let declined = purchases.decline(account, &id).await;
        unless_repeated(
            declined,
            purchases.approval_status(account, &id).await?.purchase.state
                == PurchaseState::Declined,
        )?;
        Ok(Redirect::back().saying("Declined, and the hold was released."))
    })
    .await
}

/// The second tap of a double tap finds the purchase already answered in the same way.
fn unless_repeated(answered: Result<()>, has_that_answer: bool) -> Result<()> {
    match answered {
        Err(error)
            if has_that_answer
                && (error == PurchaseRefusal::NoLongerWaiting
                    || error == PurchaseRefusal::NotAnApprover) =>
        {
            Ok(())
        }
        other => other,
    }
}
