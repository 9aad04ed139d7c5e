//! Whom a draft is for and what it draws on, as the editor's form says.

use procura_engine::{
    Error, Result,
    mandate::{Mandate, MandateDraft},
};
use procura_gate::PolicyForm;

use crate::{
    features::budget::giving::read_names,
    islands::{HeldBudget, Placement, Recipient},
    request_context::RequestContext,
};

/// Takes the placement's entries out of the form.
pub async fn read_placement(context: &RequestContext, form: &mut PolicyForm) -> Result<Placement> {
    let recipient = match form.take("for").as_str() {
        "" => Recipient::Agent,
        "me" => Recipient::Oneself,
        "people" => Recipient::People,
        _ => return Err(Error::invalid("for", "must be me or people")),
    };
    let (names, draws_on) = (form.take("names"), form.take("drawsOn"));
    Ok(Placement { names, ..placement(context, recipient, draws_on).await? })
}

/// A change stays where the mandate is.
pub fn placement_of(mandate: &Mandate) -> Placement {
    let recipient = if mandate.holder_id.is_some() { Recipient::Oneself } else { Recipient::Agent };
    let draws_on = mandate.parent_id().map_or(Placement::OWN_WALLET.to_owned(), Into::into);
    let kept_currency = Some(mandate.policy().currency);
    Placement { recipient, draws_on, kept_currency, ..Placement::default() }
}

pub async fn placement_of_copy(context: &RequestContext, mandate: &Mandate) -> Result<Placement> {
    let Placement { mut recipient, draws_on, .. } = placement_of(mandate);
    if recipient == Recipient::Oneself && mandate.holder_or_signer() != &mandate.account_id {
        recipient = Recipient::People;
    }
    let mut copy = placement(context, recipient, draws_on).await?;
    if copy.parent().is_some() && copy.budget().is_none() {
        // Its budget can no longer be drawn on.
        copy = placement(context, recipient, String::new()).await?;
    }
    Ok(Placement { names: mandate.agent_name.clone(), ..copy })
}

/// With nothing chosen, it draws on the only budget that the person holds.
async fn placement(
    context: &RequestContext,
    recipient: Recipient,
    mut draws_on: String,
) -> Result<Placement> {
    let (mandates, mut budgets, mut offers_wallet) = (&context.engine.mandates, Vec::new(), true);
    if recipient != Recipient::Agent {
        context.account()?;
    }
    if let Ok(account) = context.account()
        && recipient != Recipient::Oneself
    {
        budgets.extend(mandates.usable_budgets(account).await?.into_iter().map(|it| HeldBudget {
            currency: it.policy().currency,
            time_zone: it.policy().time_zone.clone(),
            id: it.id.into(),
            name: it.agent_name,
        }));
        offers_wallet = mandates.must_draw_on_budget(account).await?.is_none();
    }
    match budgets.as_slice() {
        [] if draws_on.is_empty() => Placement::OWN_WALLET.clone_into(&mut draws_on),
        [only] if draws_on.is_empty() => draws_on.clone_from(&only.id),
        _ => {}
    }
    Ok(Placement { recipient, draws_on, budgets, offers_wallet, ..Placement::default() })
}

/// Puts the draft where the form says, and checks that it could be signed or offered there.
pub async fn placed(
    context: &RequestContext,
    placement: &Placement,
    mut draft: MandateDraft,
) -> Result<MandateDraft> {
    if placement.draws_on.is_empty() {
        return Err(Error::invalid("“Draws on”", "must be chosen, since you hold several budgets"));
    }
    placement.apply(&mut draft.policy);
    let mandates = &context.engine.mandates;
    match placement.recipient {
        Recipient::People => {
            let names = read_names(&placement.names);
            return mandates.check_invitations(context.account()?, &draft, &names).await;
        }
        Recipient::Oneself => draft.holder_id = Some(context.account()?.id.clone()),
        Recipient::Agent => {}
    }
    mandates.check_draft(context.account().ok(), &draft).await.map(|()| draft)
}
