//! What one person may see of a purchase's approvals.

use procura_gate::{Finding, KeyId, Rule};

use super::{Purchase, PurchaseState, Purchases, approvers::Approvals};
use crate::{
    Result,
    id::PurchaseId,
    identity::{Account, Profile, usable_keys},
    mandate::Rank,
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
