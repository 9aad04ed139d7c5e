//! Inviting, accepting, asking for more, and requiring budgets. A budget is signed and stopped as
//! any mandate is.

use leptos::prelude::*;
use procura_engine::{
    Error, Result,
    amount::Cents,
    id::MandateId,
    mandate::{BudgetLink, InviteWithAccounts, ResumeBudget, StopRequiringBudgets},
};
use procura_gate::parse_amount;

use crate::{
    components::browse::counted,
    form_action::{
        confirming::confirmed_form_action,
        run::{Reply, form_action, json_field},
    },
    request_context::{Redirect, RequestContext},
};

#[server(prefix = "/actions", endpoint = "invite-to-budget")]
async fn invite_to_budget(
    #[server(default)] draft: String,
    #[server(default)] names: String,
    #[server(default)] replaces: String,
) -> Reply {
    form_action(|context| async move {
        let InviteWithAccounts { draft, names } = invitations(&draft, &names)?;
        withdraw_replaced(&context, &replaces).await?;
        let links = context.engine.mandates.invite_to_budget(context.account()?, &draft, &names);
        Ok(show_links(&context, &links.await?))
    })
    .await
}

#[server(name = InviteWithAccountsForm, prefix = "/actions", endpoint = "invite-with-accounts")]
async fn invite_with_accounts(
    #[server(default)] draft: String,
    #[server(default)] names: String,
    #[server(default)] replaces: String,
    #[server(default)] passkey: String,
) -> Reply {
    confirmed_form_action(passkey, invitations(&draft, &names), |context, confirmed| async move {
        withdraw_replaced(&context, &replaces).await?;
        Ok(show_links(&context, &context.engine.mandates.invite_with_accounts(confirmed).await?))
    })
    .await
}

fn invitations(draft: &str, names: &str) -> Result<InviteWithAccounts> {
    Ok(InviteWithAccounts {
        draft: json_field("draft", draft)?,
        names: json_field("names", names)?,
    })
}

async fn withdraw_replaced(context: &RequestContext, id: &str) -> Result<()> {
    if id.is_empty() {
        return Ok(());
    }
    context.engine.mandates.withdraw_budget_invitation(context.account()?, id).await
}

fn show_links(context: &RequestContext, links: &[BudgetLink]) -> Redirect {
    links.iter().take(1).for_each(|link| context.keep_link_seed(&link.seed));
    Redirect::to("/budgets").saying(format!("Made {}.", counted(links.len() as u64, "link")))
}

#[server(prefix = "/actions", endpoint = "withdraw-invitation")]
async fn withdraw_invitation(#[server(default)] id: String) -> Reply {
    form_action(|context| async move {
        context.engine.mandates.withdraw_budget_invitation(context.account()?, &id).await?;
        Ok(Redirect::back().saying("The invitation is withdrawn, and its link no longer works."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "accept-budget")]
async fn accept_budget(#[server(default)] invitation: String) -> Reply {
    form_action(|context| async move {
        let mandates = &context.engine.mandates;
        // A link that no longer works makes no demo visitor.
        mandates.budget_invitation(&invitation).await?;
        mandates.accept_budget(&context.account_or_new_visitor().await?, &invitation).await?;
        Ok(Redirect::to("/budgets").saying("You have accepted."))
    })
    .await
}

#[server(name = ResumeBudgetForm, prefix = "/actions", endpoint = "resume-budget")]
async fn resume_budget(
    #[server(default)] id: MandateId,
    #[server(default)] passkey: String,
) -> Reply {
    let action = Ok(ResumeBudget { mandate_id: id });
    confirmed_form_action(passkey, action, |context, confirmed| async move {
        context.engine.mandates.resume_budget(confirmed).await?;
        Ok(Redirect::back().saying("Resumed."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "ask-for-more")]
async fn ask_for_more(
    #[server(default)] id: MandateId,
    #[server(default)] amount: String,
    #[server(default)] reason: String,
) -> Reply {
    form_action(|context| async move {
        let (mandates, account) = (&context.engine.mandates, context.account()?);
        let currency = mandates.overseen(account, &id).await?.mandate.policy().currency;
        let cents = parse_amount(currency.strip_from(amount.trim()), currency)
            .map_err(|problem| Error::invalid("The amount", problem.to_string()))?;
        mandates.ask_for_more(account, &id, Cents(cents), &reason).await?;
        Ok(Redirect::back().saying("Your request is sent."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "close-request")]
async fn close_request(#[server(default)] id: MandateId) -> Reply {
    form_action(|context| async move {
        context.engine.mandates.close_request(context.account()?, &id).await?;
        Ok(Redirect::back().saying("The request is closed, and the budget stays as it is."))
    })
    .await
}

#[server(prefix = "/actions", endpoint = "require-budgets")]
async fn require_budgets() -> Reply {
    form_action(|context| async move {
        let paused = match context.engine.mandates.require_budgets(context.account()?).await? {
            0 => String::new(),
            count => format!(" That paused {} of members.", counted(count as u64, "mandate")),
        };
        Ok(Redirect::back().saying(format!("Members' mandates must now draw on a budget.{paused}")))
    })
    .await
}

#[server(name = StopRequiringBudgetsForm, prefix = "/actions", endpoint = "stop-requiring-budgets")]
async fn stop_requiring_budgets(#[server(default)] passkey: String) -> Reply {
    confirmed_form_action(passkey, Ok(StopRequiringBudgets {}), |context, confirmed| async move {
        context.engine.mandates.stop_requiring_budgets(confirmed).await?;
        Ok(Redirect::back().saying("Members may sign mandates of their own."))
    })
    .await
}
