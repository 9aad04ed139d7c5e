//! Offering a person a budget. Its terms list their passkeys, so it is signed only once they have
//! accepted. An invitation lets nothing be spent.

use jiff::Timestamp;
use procura_gate::Policy;
use procura_proof::Digest;

use super::{MandateDraft, MandateRefusal, Mandates};
use crate::{
    Error, Result,
    db::{Conn, FromRow, Row, Tx},
    id::{AccountId, new_id},
    identity::{Account, INVITATION_LIFE, MAX_MEMBER_NAME_CHARS, Profile},
    token::{new_token, token_hash},
    validate::single_line,
};

const MAX_OPEN_INVITATIONS: usize = 200;

#[derive(Clone, Debug)]
pub struct BudgetInvitation {
    pub id: String,
    pub giver_id: AccountId,
    /// `None` for a demo visitor.
    pub giver_name: Option<String>,
    /// Its `holder_id` is set once it is accepted, and it is then ready to sign.
    pub draft: MandateDraft,
    /// The account name of whoever accepted.
    pub invitee_name: Option<String>,
    pub expires_at: Timestamp,
    token_hash: String,
}

/// Only the token's hash is stored, so the link cannot be read again.
#[derive(Clone, Debug)]
pub struct BudgetLink {
    pub name: String,
    pub token: String,
    /// The same for all links that were made together, so that a browser can keep many in one cookie.
    pub seed: String,
}

macro_rules! select_invitations {
    ($rest:literal) => {
        concat!(
            "SELECT i.*, giver.name AS giver_name, invitee.name AS invitee_name FROM budget_invitations i
             JOIN accounts giver ON giver.id = i.giver_id LEFT JOIN accounts invitee ON invitee.id = i.invitee_id ",
            $rest
        )
    };
}

impl Mandates {
    /// Offers the same budget to each of these people. Each name becomes that budget's label.
    pub async fn invite_to_budget(
        &self,
        account: &Account,
        draft: &MandateDraft,
        names: &[String],
    ) -> Result<Vec<BudgetLink>> {
        let mut tx = self.db.begin().await?;
        let links = invite(&mut tx, account, draft, names).await?;
        tx.commit().await?;
        Ok(links)
    }

    /// A dry run of inviting. Returns the first person's draft.
    pub async fn check_invitations(
        &self,
        account: &Account,
        draft: &MandateDraft,
        names: &[String],
    ) -> Result<MandateDraft> {
        let drafts =
            drafts_for(&mut *self.db.read().await?, account, draft, names, self.db.now()).await?;
        drafts.into_iter().next().ok_or(Error::NotFound("invitation"))
    }

    /// Those that the account has accepted, and that are not signed yet.
    pub async fn accepted_invitations(&self, account: &Account) -> Result<Vec<BudgetInvitation>> {
        let query = select_invitations!("WHERE i.invitee_id = $1 ORDER BY i.created_at LIMIT 10");
        sql!(query, account.id).all(&mut *self.db.read().await?).await
    }

    /// The account's offers that are not signed yet, oldest first.
    pub async fn budget_invitations(&self, account: &Account) -> Result<Vec<BudgetInvitation>> {
        open_invitations(&mut *self.db.read().await?, &account.id).await
    }

    /// What a link offers, if it can still be accepted.
    pub async fn budget_invitation(&self, token: &str) -> Result<BudgetInvitation> {
        unanswered(&mut *self.db.read().await?, token, self.db.now()).await
    }

    pub async fn accept_budget(&self, account: &Account, token: &str) -> Result<BudgetInvitation> {
        let mut tx = self.db.begin().await?;
        let now = tx.now;
        let invitation = unanswered(tx.conn(), token, now).await?;
        if invitation.giver_id == account.id {
            return Err(Error::invalid(
                "This invitation",
                "is your own. Send its link to the person whom it is for",
            ));
        }
        // A demo visitor is the seller and the operator of their own purchases.
        let giver = Profile::load(tx.conn(), &invitation.giver_id).await?;
        if giver.guest != account.profile(tx.conn()).await?.guest {
            return Err(Error::invalid(
                "This invitation",
                "cannot pass between a member and a demo visitor",
            ));
        }
        sql!(
            "UPDATE budget_invitations SET invitee_id = $2 WHERE id = $1",
            invitation.id,
            account.id
        )
        .run(tx.conn())
        .await?;
        tx.void_link(&invitation.token_hash).await?;
        invitation.tell_of_acceptance(&mut tx, &account.id).await?;
        tx.mark_changed(&invitation.giver_id);
        tx.commit().await?;
        Ok(invitation)
    }

    pub async fn withdraw_budget_invitation(&self, account: &Account, id: &str) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let delete = "DELETE FROM budget_invitations WHERE id = $1 AND giver_id = $2 RETURNING token_hash, invitee_id";
        let deleted: Option<(String, Option<AccountId>)> =
            sql!(delete, id, account.id).optional(tx.conn()).await?;
        let (hash, invitee_id) = deleted.ok_or(Error::NotFound("invitation"))?;
        tx.void_link(&hash).await?;
        invitee_id.iter().for_each(|id| tx.mark_changed(id));
        tx.mark_changed(&account.id);
        tx.commit().await
    }
}

pub(super) async fn invite(
    tx: &mut Tx,
    account: &Account,
    draft: &MandateDraft,
    names: &[String],
) -> Result<Vec<BudgetLink>> {
    let (now, seed, mut links) = (tx.now, new_token(""), Vec::new());
    // An expired one stays listed for a while, so that its giver can make a new link from it.
    for old in open_invitations(tx.conn(), &account.id).await? {
        let renewed =
            names.iter().any(|it| it.trim().to_lowercase() == old.draft.agent_name.to_lowercase());
        if old.has_expired(if renewed { now } else { now.checked_sub(INVITATION_LIFE)? }) {
            sql!("DELETE FROM budget_invitations WHERE id = $1", old.id).run(tx.conn()).await?;
        }
    }
    for draft in drafts_for(tx.conn(), account, draft, names, now).await? {
        let id = new_id();
        let token = link_token(&seed, &id);
        let insert = "INSERT INTO budget_invitations (id, giver_id, token_hash, draft, created_at) VALUES ($1, $2, $3, $4, $5)";
        sql!(insert, id, account.id, token_hash(&token), serde_json::to_string(&draft)?, now)
            .run(tx.conn())
            .await?;
        links.push(BudgetLink { name: draft.agent_name, token, seed: seed.clone() });
    }
    tx.mark_changed(&account.id);
    Ok(links)
}

/// Each person's draft, with the readback that they will be shown.
async fn drafts_for(
    conn: &mut Conn,
    account: &Account,
    draft: &MandateDraft,
    names: &[String],
    now: Timestamp,
) -> Result<Vec<MandateDraft>> {
    let mut open = open_invitations(conn, &account.id).await?;
    open.retain(|it| !it.has_expired(now));
    if names.is_empty() {
        return Err(Error::invalid("The names", "must name someone"));
    }
    if open.len() + names.len() > MAX_OPEN_INVITATIONS {
        return Err(MandateRefusal::TooManyInvitations.because(format!(
            "You can have {MAX_OPEN_INVITATIONS} invitations open at once. Sign or withdraw some first."
        )));
    }
    let mut drafts = Vec::<MandateDraft>::new();
    for name in names {
        let name = single_line("Each name", name, 1, MAX_MEMBER_NAME_CHARS)?;
        let same = |it: &MandateDraft| it.agent_name.to_lowercase() == name.to_lowercase();
        let taken = |why| Err(MandateRefusal::AgentNameTaken.because(format!("“{name}” {why}.")));
        if open.iter().any(|it| same(&it.draft)) {
            return taken("has an invitation already");
        }
        if drafts.iter().any(same) {
            return taken("is named twice");
        }
        let draft = MandateDraft::new(&name, draft.policy.clone(), draft.words.clone());
        // Checked as if the giver held it, so that it fails now and not after it is accepted.
        let as_own = MandateDraft { holder_id: Some(account.id.clone()), ..draft.clone() };
        let policy = as_own.prepare(conn, account, now).await?.terms.policy;
        let policy = Policy { holder: Some(Vec::new()), signers: Vec::new(), ..policy };
        drafts.push(MandateDraft { policy, ..draft });
    }
    Ok(drafts)
}

fn link_token(seed: &str, invitation_id: &str) -> String {
    Digest::of(format!("{seed} {invitation_id}")).to_string()
}

async fn open_invitations(conn: &mut Conn, giver_id: &AccountId) -> Result<Vec<BudgetInvitation>> {
    sql!(select_invitations!("WHERE i.giver_id = $1 ORDER BY i.created_at, i.draft"), giver_id)
        .all(conn)
        .await
}

async fn unanswered(conn: &mut Conn, token: &str, now: Timestamp) -> Result<BudgetInvitation> {
    let query = select_invitations!(
        "WHERE i.token_hash = $1 AND i.invitee_id IS NULL AND giver.status = 'active'"
    );
    let found: Option<BudgetInvitation> = sql!(query, token_hash(token)).optional(conn).await?;
    found.filter(|it| now <= it.expires_at).ok_or_else(|| {
        MandateRefusal::BudgetInvitationUsed.because(
            "This invitation was already accepted, was withdrawn, or has expired. Ask for another.",
        )
    })
}

/// The id of an invitation from this giver that this person has accepted. One of this name comes first.
pub(super) async fn accepted(
    conn: &mut Conn,
    giver_id: &AccountId,
    holder_id: &AccountId,
    name: &str,
) -> Result<Option<String>> {
    let query =
        select_invitations!("WHERE i.giver_id = $1 AND i.invitee_id = $2 ORDER BY i.created_at");
    let all: Vec<BudgetInvitation> = sql!(query, giver_id, holder_id).all(conn).await?;
    Ok(all.into_iter().min_by_key(|it| it.draft.agent_name != name).map(|it| it.id))
}

impl BudgetInvitation {
    /// One that was accepted never does.
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.draft.holder_id.is_none() && now > self.expires_at
    }

    /// Its link's token, if it was made from this [seed](BudgetLink::seed).
    pub fn token_from(&self, seed: &str) -> Option<String> {
        Some(link_token(seed, &self.id)).filter(|it| token_hash(it).to_string() == self.token_hash)
    }
}

impl FromRow for BudgetInvitation {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            giver_id: row.get("giver_id")?,
            giver_name: row.get("giver_name")?,
            draft: MandateDraft { holder_id: row.get("invitee_id")?, ..row.json("draft")? },
            invitee_name: row.get("invitee_name")?,
            token_hash: row.get("token_hash")?,
            expires_at: row.get::<Timestamp>("created_at")?.checked_add(INVITATION_LIFE)?,
        })
    }
}
