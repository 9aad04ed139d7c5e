//! Whether an account may sign a draft, and the terms that it would sign. The server fills in what
//! the person does not write: shops' names, and everyone's passkeys.

use jiff::Timestamp;
use procura_gate::{KeyId, MAX_DEPTH, MandateStatus, Policy};
use procura_proof::mandate::{AgentBinding, Terms};

use super::{
    Mandate, MandateDraft, MandateRefusal, Person, Replaces, budget_invitation,
    budget_requirement::require_may_sign_topmost, people::resolve_approvers,
};
use crate::{
    Error, Result,
    catalog::Shop,
    db::Conn,
    id::{AccountId, new_id},
    identity::{Account, Profile, usable_keys},
};

const MAX_LIVE_MANDATES: usize = 100;
const MAX_LIVE_BUDGETS: usize = 2_000;

/// A draft that may be signed.
pub(super) struct Prepared {
    pub terms: Terms,
    /// The mandate as it is before this revision.
    pub earlier: Option<Mandate>,
    pub parent: Option<Mandate>,
    pub holder_id: Option<AccountId>,
    /// The accepted invitation that it uses up.
    pub invitation_id: Option<String>,
    /// Whose each approver's key is.
    pub approvers: Vec<(KeyId, AccountId)>,
    /// Only one of these may sign it. If there are none, any of the account's may.
    pub signing_keys: Vec<KeyId>,
}

impl Prepared {
    /// A new mandate of an agent, which draws on no other and names no approver.
    pub fn alone(terms: Terms) -> Self {
        Self {
            terms,
            earlier: None,
            parent: None,
            holder_id: None,
            invitation_id: None,
            approvers: Vec::new(),
            signing_keys: Vec::new(),
        }
    }
}

impl MandateDraft {
    pub(super) async fn prepare(
        &self,
        conn: &mut Conn,
        account: &Account,
        now: Timestamp,
    ) -> Result<Prepared> {
        self.prepare_for(conn, account, &account.id, now).await
    }

    /// `sponsor_id` must hold the parent of a new mandate. Only in the demo is that not the signer.
    pub(super) async fn prepare_for(
        &self,
        conn: &mut Conn,
        account: &Account,
        sponsor_id: &AccountId,
        now: Timestamp,
    ) -> Result<Prepared> {
        self.validate(now)?;
        let (mut policy, mut holder_id, mut earlier) =
            (self.policy.clone(), self.holder_id.clone(), None);
        if let Some(replaces) = &self.replaces {
            let mandate = self.replaced(conn, account, replaces).await?;
            (policy.parent, holder_id) =
                (mandate.policy().parent.clone(), mandate.holder_id.clone());
            earlier = Some(mandate);
        }
        let (id, revision) = earlier
            .as_ref()
            .map_or_else(|| (new_id(), 1), |it| (it.id.to_string(), it.revision() + 1));
        self.require_room(conn, account, &id, holder_id.is_some()).await?;
        let parent = parent_of(
            conn,
            &policy,
            Some(sponsor_id).filter(|_| earlier.is_none()),
            holder_id.is_some(),
        )
        .await?;

        if parent.is_none() {
            require_may_sign_topmost(conn, &account.id).await?;
        }

        let (mut invitation_id, mut holder) = (None, None);
        if let Some(holder_id) = &holder_id {
            if self.agent_key.is_some() {
                return Err(Error::invalid(
                    "The agent's key",
                    "cannot be given for a budget, which has no agent",
                ));
            }
            if earlier.is_none() && *holder_id != account.id {
                let accepted = budget_invitation::accepted(
                    conn,
                    &account.id,
                    holder_id,
                    self.agent_name.trim(),
                )
                .await?;
                let refusal = || {
                    MandateRefusal::BudgetNotAccepted
                        .because("That person has not accepted an invitation of yours.")
                };
                invitation_id = Some(accepted.ok_or_else(refusal)?);
            }
            holder = Some(holder_of(conn, holder_id, earlier.as_ref()).await?);
        }
        policy.holder = holder.as_ref().map(|holder| holder.keys.clone());
        // A single passkey needs no list: it is the one that signs.
        policy.signers = Some(usable_keys(conn, &account.id).await?)
            .filter(|keys| keys.len() > 1)
            .unwrap_or_default();
        let approvers = resolve_approvers(conn, &account.id, holder, &mut policy).await?;
        let shops = Shop::visible(conn, &account.into()).await?;
        policy.name_sellers(&Vec::from_iter(shops.into_iter().map(|shop| shop.seller)));
        policy.validate()?;

        let cnf = self.agent_key.clone().map(|jwk| AgentBinding { jwk });
        let terms = Terms { cnf, ..Terms::new(id, revision, policy)? };
        let signing_keys = signing_keys(conn, account, earlier.as_ref(), parent.as_ref()).await?;
        Ok(Prepared { terms, earlier, parent, holder_id, invitation_id, approvers, signing_keys })
    }

    async fn replaced(
        &self,
        conn: &mut Conn,
        account: &Account,
        replaces: &Replaces,
    ) -> Result<Mandate> {
        let mandate = Mandate::owned(conn, account, &replaces.id).await?;
        if mandate.status == MandateStatus::Revoked {
            return Err(MandateRefusal::MandateRevoked
                .because("A revoked mandate cannot be changed. Write a new one."));
        }
        if mandate.revision() != replaces.revision {
            return Err(MandateRefusal::RevisionOutdated
                .because("This mandate has changed since you opened it. Review it again."));
        }
        let currency = mandate.policy().currency;
        if self.policy.currency != currency {
            return Err(Error::invalid(
                "currency",
                format!("must stay {currency}; write a new mandate for another one"),
            ));
        }
        Ok(mandate)
    }

    /// Agents' mandates and budgets are counted and named apart.
    async fn require_room(
        &self,
        conn: &mut Conn,
        account: &Account,
        id: &str,
        is_budget: bool,
    ) -> Result<()> {
        let others = sql!(
            concat!(
                "SELECT agent_name FROM mandates m WHERE account_id = $1 AND id <> $2
                   AND CASE WHEN holder_id IS NULL THEN 0 ELSE 1 END = $3 AND ",
                unrevoked_line!()
            ),
            account.id,
            id,
            is_budget
        );
        let (others, name): (Vec<(String,)>, _) = (others.all(conn).await?, self.agent_name.trim());
        let (most, kind, whom) = if is_budget {
            (MAX_LIVE_BUDGETS, "budget", "person")
        } else {
            (MAX_LIVE_MANDATES, "mandate", "agent")
        };
        if others.len() >= most {
            return Err(MandateRefusal::TooManyMandates
                .because(format!("You can hold {most} {kind}s at once. Revoke one first.")));
        }
        if others.iter().any(|(other,)| other.to_lowercase() == name.to_lowercase()) {
            return Err(MandateRefusal::AgentNameTaken.because(format!(
                "“{name}” already has a {kind}. Change that one, or name another {whom}."
            )));
        }
        Ok(())
    }
}

/// The mandate that this policy draws on, if it may. `sponsor_id` is `None` for a revision.
async fn parent_of(
    conn: &mut Conn,
    policy: &Policy,
    sponsor_id: Option<&AccountId>,
    is_budget: bool,
) -> Result<Option<Mandate>> {
    let Some(id) = policy.parent.as_deref() else { return Ok(None) };
    let lineage = Mandate::lineage(conn, &id.into()).await?;
    let parent =
        lineage.first().filter(|it| sponsor_id.is_none_or(|id| id == it.holder_or_signer()));
    let parent = parent.ok_or(Error::NotFound("mandate"))?;
    let unusable = |why: String| Err(MandateRefusal::ParentUnusable.because(why));
    let currency = parent.policy().currency;
    if policy.currency != currency {
        return Err(Error::invalid(
            "currency",
            format!("must be {currency}, as the budget above is"),
        ));
    }
    if lineage.iter().any(|it| it.status == MandateStatus::Revoked) {
        return unusable("That budget, or one above it, was revoked.".to_owned());
    }
    // A budget needs room for an agent's mandate beneath it.
    if lineage.len() + usize::from(is_budget) >= MAX_DEPTH {
        return unusable(format!(
            "Budgets and mandates can be {MAX_DEPTH} deep at most, and the last must be an agent's."
        ));
    }
    if sponsor_id.is_some() && parent.agent_key().is_some() {
        return unusable(
            "That mandate names an agent's key, so nothing else may draw on it.".to_owned(),
        );
    }
    Ok(Some(parent.clone()))
}

/// A holder who can use no passkey just now keeps those that were listed, so that their budget can
/// still be changed.
async fn holder_of(conn: &mut Conn, id: &AccountId, earlier: Option<&Mandate>) -> Result<Person> {
    let (profile, mut keys) = (Profile::load(conn, id).await?, usable_keys(conn, id).await?);
    if keys.is_empty() {
        keys = earlier.and_then(|it| it.policy().holder.clone()).unwrap_or_default();
    }
    if keys.is_empty() && !profile.confirms_by_session() {
        return Err(MandateRefusal::HolderNeedsPasskey
            .because("That person has no passkey that they can use just now."));
    }
    Ok(Person { id: profile.id, name: profile.name, keys })
}

/// A revision needs a key that the one before lists, and a child needs one that its parent lists.
async fn signing_keys(
    conn: &mut Conn,
    account: &Account,
    earlier: Option<&Mandate>,
    parent: Option<&Mandate>,
) -> Result<Vec<KeyId>> {
    let own = earlier.map(Mandate::signer_keys).unwrap_or_default();
    let mut held = parent.map(|it| it.current.claims.holder_keys()).unwrap_or_default();
    if held.is_empty() {
        return Ok(own);
    }
    let usable = usable_keys(conn, &account.id).await?;
    held.retain(|key| usable.contains(key) && (own.is_empty() || own.contains(key)));
    if held.is_empty() {
        return Err(MandateRefusal::ParentUnusable.because("The budget above lists no passkey that you can sign this with. Ask whoever gave it to sign it again, which lists those that you have now."));
    }
    Ok(held)
}
