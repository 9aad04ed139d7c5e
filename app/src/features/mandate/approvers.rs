//! The names behind the passkeys that a policy lists as approvers.

use procura_engine::{Result, mandate::Mandate};
use procura_gate::{Approver, Policy};

use crate::request_context::RequestContext;

/// Those whom this visitor can name. Nobody, if they are not signed in.
pub async fn nameable(context: &RequestContext) -> Result<Vec<Approver>> {
    let Ok(account) = context.account() else { return Ok(Vec::new()) };
    let people = context.engine.mandates.people(account).await?;
    Ok(people.iter().map(|person| person.as_approver(account)).collect())
}

/// Who would approve what, under a policy that this visitor is about to sign.
pub async fn of_draft(context: &RequestContext, policy: &Policy) -> Result<Vec<String>> {
    if policy.approvals.is_empty() {
        return Ok(Vec::new());
    }
    Ok(policy.approvers_in_words(&nameable(context).await?))
}

pub async fn of_mandate(context: &RequestContext, mandate: &Mandate) -> Result<Vec<String>> {
    let (account, listed) = (context.account()?, context.engine.mandates.approvers(mandate).await?);
    let people = Vec::from_iter(listed.iter().flatten().map(|person| person.as_approver(account)));
    Ok(mandate.policy().approvers_in_words(&people))
}
