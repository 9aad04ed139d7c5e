//! Who must still approve a waiting purchase. Every mandate that asked needs its own approvers, as
//! its present revision names them.

use std::collections::BTreeSet;

use procura_gate::{Finding, KeyId, Rule, Verdict};
use procura_proof::{quorum::Quorum, record::Decided};

use super::{Purchase, PurchaseState, Purchases};
use crate::{
    Error, Result,
    db::{Batch, Conn, Tx},
    id::{AccountId, MandateId, PurchaseId},
    identity::{Account, Profile, usable_keys},
    mandate::{Mandate, Rank, sharing},
    outbox::{Notice, Topic},
    payment::saved_wallet,
};

/// A purchase's approvals, as one person may see them.
#[derive(Clone, Debug)]
pub struct ApprovalStatus {
    /// Its `decision` has the figures of the buyer's mandate: show those only if `oversees`.
    pub purchase: Purchase,
    /// `None` for a demo visitor.
    pub buyer_name: Option<String>,
    /// One for each mandate that asked, the cart's own first.
    pub needed: Vec<NeededApproval>,
    /// They are its buyer or someone above, and not only an approver.
    pub oversees: bool,
    pub may_approve: bool,
    /// Their approval is the last that it needs.
    pub completes: bool,
    pub has_approved: bool,
    /// The payer has a saved wallet on its rail.
    pub wallet_saved: bool,
    /// It is their money, so only they can pay on the processor's page.
    pub pays: bool,
    /// Every approval is given, and the payer, who has no saved wallet, must now pay in person.
    pub awaits_payer: bool,
}

#[derive(Clone, Debug)]
pub struct NeededApproval {
    /// The mandate's label and why it asked, for those who oversee it or approve for it. Only the
    /// former are given figures of spending.
    pub reasons: Option<(String, Vec<String>)>,
    /// How many more people must approve.
    pub short_by: usize,
    /// Names, which a demo visitor lacks.
    pub approved_by: Vec<Option<String>>,
    pub waiting_for: Vec<Option<String>>,
}

/// One mandate that asked.
struct Asking {
    mandate: Mandate,
    decided: Decided,
    need: usize,
    /// Each approver with their listed keys. One with none approves by session, or by any passkey.
    people: Vec<(AccountId, Vec<KeyId>)>,
}

pub(super) struct Approvals {
    lineage: Vec<Mandate>,
    asking: Vec<Asking>,
    given: Vec<(AccountId, KeyId)>,
    /// The root's signer, whose money it is.
    payer: (AccountId, Vec<KeyId>),
    /// With no saved wallet the payer pays in person, and so must be the last to approve.
    payer_is_last: bool,
}

impl ApprovalStatus {
    /// The path of the page on which this person can follow the purchase.
    pub fn page(&self) -> String {
        format!("/{}/{}", if self.oversees { "purchases" } else { "approvals" }, self.purchase.id)
    }
}

impl Purchases {
    /// For its buyer, those above them, and its approvers.
    pub async fn approval_status(
        &self,
        account: &Account,
        id: &PurchaseId,
    ) -> Result<ApprovalStatus> {
        let conn = &mut *self.db.read().await?;
        let (purchase, approvals) = Approvals::open_to(conn, account, id).await?;
        let mut needed = Vec::new();
        for asking in &approvals.asking {
            let (mut approved_by, mut waiting_for) = (Vec::new(), Vec::new());
            let short_by = approvals.short_by(asking);
            for person in &asking.people {
                let name = Profile::load(conn, &person.0).await?.name;
                match approvals.has_approved(person) {
                    true => approved_by.push(name),
                    false => waiting_for.extend((short_by > 0).then_some(name)),
                }
            }
            let above = approvals.lineage.iter().position(|it| it.id == asking.mandate.id);
            let above = above.and_then(|place| approvals.lineage.get(place..)).unwrap_or_default();
            let oversees = Rank::of(&account.id, above).is_some();
            let may_see = oversees || asking.people.iter().any(|it| it.0 == account.id);
            let sentence = |finding: &Finding| match finding.rule {
                Rule::AskThreshold if !oversees => "It is large enough to need approval".to_owned(),
                Rule::BudgetRemaining | Rule::Velocity if !oversees => {
                    "It passes a limit beyond which approval is needed".to_owned()
                }
                _ => asking.decided.in_words(finding).detail,
            };
            let reasons = may_see.then(|| {
                let asked = asking.decided.findings.iter().filter(|it| it.result.objects());
                (asking.mandate.agent_name.clone(), asked.map(sentence).collect())
            });
            needed.push(NeededApproval { reasons, short_by, approved_by, waiting_for });
        }
        let keys = approvals
            .keys_for(&account.id)
            .filter(|_| purchase.state == PurchaseState::AwaitingApproval);
        let own = usable_keys(conn, &account.id).await?;
        Ok(ApprovalStatus {
            buyer_name: Profile::load(conn, &purchase.account_id).await?.name,
            needed,
            oversees: Rank::of(&account.id, &approvals.lineage).is_some(),
            may_approve: keys.is_some(),
            completes: keys.is_some()
                && own
                    .into_iter()
                    .chain([KeyId::new()])
                    .any(|key| approvals.completed_by(&account.id, &key)),
            has_approved: approvals.given.iter().any(|(who, _)| *who == account.id),
            wallet_saved: saved_wallet(conn, &purchase.payer_id, purchase.rail()).await?.is_some(),
            pays: purchase.payer_id == account.id,
            awaits_payer: approvals.payer_is_last && approvals.is_complete(),
            purchase,
        })
    }
}

impl Approvals {
    /// Loads a purchase for someone who may answer it.
    pub async fn open_to(
        conn: &mut Conn,
        account: &Account,
        id: &PurchaseId,
    ) -> Result<(Purchase, Self)> {
        let purchase = Purchase::load(conn, id).await?;
        let approvals = Self::of(conn, &purchase).await?;
        let approves =
            approvals.asking.iter().flat_map(|it| &it.people).any(|(who, _)| *who == account.id);
        if approves || Rank::of(&account.id, &approvals.lineage).is_some() {
            return Ok((purchase, approvals));
        }
        Err(Error::NotFound("purchase"))
    }

    pub async fn of(conn: &mut Conn, purchase: &Purchase) -> Result<Self> {
        let (lineage, asked_by) =
            (Mandate::lineage(conn, &purchase.mandate_id).await?, purchase.asked_by());
        let buyer_keys = lineage.first().map(Mandate::signer_keys).unwrap_or_default();
        let waits = purchase.state == PurchaseState::AwaitingApproval;
        let mut asking = Vec::new();
        for mandate in lineage.iter().filter(|it| asked_by.contains(&it.id)) {
            let decided = purchase.decision_of(conn, &mandate.id).await?;
            let (policy, sum_cents) = (mandate.policy(), decided.approval_sum_cents());
            let (need, people) =
                match Quorum::of(policy, &mandate.signer_keys(), sum_cents, &buyer_keys) {
                    Some(Quorum { need, approvers })
                        if policy.approval_for(sum_cents).is_some() =>
                    {
                        let mut owners = mandate.approver_keys(conn).await?;
                        let signer = |key| (key, mandate.account_id.clone(), None);
                        owners.extend(mandate.signer_keys().into_iter().map(signer));
                        let people = approvers.into_iter().filter_map(|keys| {
                            Some((
                                owners.iter().find(|(key, ..)| keys.contains(key))?.1.clone(),
                                keys,
                            ))
                        });
                        // The buyer is left out by account too, in case the two mandates list different keys.
                        let others = |(who, _): &(AccountId, _)| {
                            *who != purchase.account_id || *who == mandate.account_id
                        };
                        let mut people = Vec::from_iter(people.filter(others));
                        if waits {
                            // Someone who has left, or has lost the listed passkeys, approves no more.
                            let present = sharing(conn, &mandate.account_id).await?;
                            people.retain(|(who, keys)| {
                                let mut own = present.iter().filter(|it| it.id == *who);
                                own.any(|it| it.keys.iter().any(|key| keys.contains(key)))
                            });
                        }
                        (need, people)
                    }
                    _ => (1, vec![(mandate.account_id.clone(), mandate.signer_keys())]),
                };
            asking.push(Asking { mandate: mandate.clone(), decided, need, people });
        }
        let stored = sql!(
            "SELECT account_id, key_id FROM purchase_approvals WHERE purchase_id = $1",
            purchase.id
        );
        let mut given = Vec::new();
        for (account_id, key) in stored.all::<(AccountId, KeyId)>(conn).await? {
            // A passkey that was removed may have been stolen, so its approval of a waiting cart lapses.
            if key.is_empty() || !waits || usable_keys(conn, &account_id).await?.contains(&key) {
                given.push((account_id, key));
            }
        }
        let payer_keys = lineage.last().map(Mandate::signer_keys).unwrap_or_default();
        let payer_is_last = purchase.decision.facts.paid_call.is_none()
            && saved_wallet(conn, &purchase.payer_id, purchase.rail()).await?.is_none();
        let payer = (purchase.payer_id.clone(), payer_keys);
        Ok(Self { lineage, asking, given, payer, payer_is_last })
    }

    fn has_approved(&self, person: &(AccountId, Vec<KeyId>)) -> bool {
        self.given.iter().any(|(who, key)| counts_for(person, who, key))
    }

    fn short_by(&self, asking: &Asking) -> usize {
        asking.need.saturating_sub(asking.people.iter().filter(|it| self.has_approved(it)).count())
    }

    fn is_complete(&self) -> bool {
        self.asking.iter().all(|it| self.short_by(it) == 0)
    }

    /// The approvers whose word still helps. Once nothing is missing the payer's does, and with a
    /// saved wallet that of any approver.
    fn awaited(&self) -> impl Iterator<Item = &(AccountId, Vec<KeyId>)> {
        let complete = self.is_complete();
        let is_open = move |it: &&Asking| match complete {
            true => !self.payer_is_last,
            false => self.short_by(it) > 0,
        };
        let people = self.asking.iter().filter(is_open).flat_map(|it| &it.people);
        let people = people.filter(move |it| complete || !self.has_approved(it));
        people.chain(complete.then_some(&self.payer))
    }

    /// The keys with which this person can approve now, or `None` if they cannot. If there are none,
    /// no mandate lists any for them.
    pub fn keys_for(&self, account_id: &AccountId) -> Option<Vec<KeyId>> {
        let lists = Vec::from_iter(
            self.awaited().filter(|(who, _)| who == account_id).map(|(_, keys)| keys),
        );
        lists.first()?;
        Some(lists.into_iter().flatten().cloned().collect())
    }

    /// Whether nothing would be missing after this approval. `key` is empty for one by session.
    pub fn completed_by(&self, account_id: &AccountId, key: &KeyId) -> bool {
        if self.payer_is_last && !counts_for(&self.payer, account_id, key) {
            return false;
        }
        self.asking.iter().all(|asking| {
            let approved = |it: &&(AccountId, Vec<KeyId>)| {
                self.has_approved(it) || counts_for(it, account_id, key)
            };
            asking.people.iter().filter(approved).count() >= asking.need
        })
    }

    /// Whether a verifier needs to be told this key, as it is not the one that signed the cart's mandate.
    pub fn is_other_key(&self, key: &KeyId) -> bool {
        let Some(own) = self.lineage.first() else { return true };
        match &own.current.claims.passkey {
            Some(consent) => consent.public_key.id() != *key,
            None => own.depth > 0 || !own.policy().approvals.is_empty(),
        }
    }
}

fn counts_for((person, keys): &(AccountId, Vec<KeyId>), who: &AccountId, key: &KeyId) -> bool {
    person == who && (keys.is_empty() || keys.contains(key))
}

impl Purchase {
    /// The mandates whose own verdict was ASK.
    pub(crate) fn asked_by(&self) -> Vec<MandateId> {
        let verdicts = [self.decision.own_verdict()]
            .into_iter()
            .chain(self.decision.above.iter().map(|it| it.verdict()));
        self.mandate_ids()
            .into_iter()
            .zip(verdicts)
            .filter(|(_, it)| *it == Verdict::Ask)
            .map(|(id, _)| id)
            .collect()
    }

    /// Everyone whom the mandates that asked name for it, whether or not they have answered.
    pub(crate) async fn approvers(&self, conn: &mut Conn) -> Result<Vec<AccountId>> {
        let asking = Approvals::of(conn, self).await?.asking;
        Ok(asking.into_iter().flat_map(|it| it.people).map(|(who, _)| who).collect())
    }

    pub(crate) async fn pending_approvers(&self, conn: &mut Conn) -> Result<Vec<AccountId>> {
        let query =
            "SELECT account_id FROM pending_approvers WHERE purchase_id = $1 ORDER BY account_id";
        Ok(sql!(query, self.id).all(conn).await?.into_iter().map(|(who,)| who).collect())
    }

    /// Stores whom it waits for, for their lists and notifications. If too few approvers are left,
    /// that includes the signer who can name others.
    pub(super) async fn list_pending_approvers(&self, tx: &mut Tx) -> Result<()> {
        let before = self.clear_pending_approvers(tx).await?;
        let approvals = Approvals::of(tx.conn(), self).await?;
        let stuck = approvals.asking.iter().filter(|it| it.people.len() < it.need);
        let signers = stuck.map(|it| &it.mandate.account_id);
        let people = BTreeSet::from_iter(approvals.awaited().map(|(who, _)| who).chain(signers));
        for who in &people {
            tx.mark_changed(who);
            // Those who are listed first hear of it from the decision's record.
            if !before.is_empty() && !before.contains(who) {
                let title = format!("Approve {} at {}?", self.cart().total(), self.seller_name());
                let body = format!("It now waits for you: {}.", self.items_in_words());
                let path = format!("/approvals/{}", self.id);
                tx.notify(who, &Notice::new(Topic::Held, &title, &body, &path)).await?;
            }
        }
        let rows = Batch::of(people, |who| cells! { purchase_id: self.id, account_id: who });
        rows.insert(tx.conn(), "pending_approvers").await
    }

    /// Returns who they were.
    pub(super) async fn clear_pending_approvers(&self, tx: &mut Tx) -> Result<Vec<AccountId>> {
        let delete = "DELETE FROM pending_approvers WHERE purchase_id = $1 RETURNING account_id";
        let rows: Vec<(AccountId,)> = sql!(delete, self.id).all(tx.conn()).await?;
        rows.iter().for_each(|(who,)| tx.mark_changed(who));
        Ok(rows.into_iter().map(|(who,)| who).collect())
    }

    /// Lists the approvers again of every cart that waits for this person.
    pub(super) async fn relist_awaiting(tx: &mut Tx, approver_id: &AccountId) -> Result<()> {
        let query = "SELECT purchase_id FROM pending_approvers WHERE account_id = $1";
        for (id,) in sql!(query, approver_id).all::<(PurchaseId,)>(tx.conn()).await? {
            Self::load(tx.conn(), &id).await?.list_pending_approvers(tx).await?;
        }
        Ok(())
    }
}
