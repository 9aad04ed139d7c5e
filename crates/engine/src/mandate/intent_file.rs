//! Mandates for intent files. An intent is a policy that a script passes as a file. Equivalent
//! policies share one mandate, and so one budget, however they are written.

use jiff::Timestamp;
use procura_gate::{MandateStatus, Policy};
use procura_proof::{Digest, mandate::Terms};
use uuid::Builder;

use super::{
    Mandate, MandateDraft, MandateRefusal, Mandates, Revision, prepare::Prepared, time_zone,
};
use crate::{Error, Result, db::Conn, id::MandateId, identity::Account};

/// Two time zones count as the same if this many of their offset changes match.
const CLOCK_CHANGES_COMPARED: usize = 100;

/// The mandates of one intent. There can be several, because release 0.1.0 made one for each way of
/// writing it.
pub struct IntentMandates {
    /// The one that decides new purchases. It is a revoked or paused one, if there is any.
    pub deciding: Mandate,
    pub all: Vec<Mandate>,
}

impl Mandates {
    /// Finds the intent's mandates, or issues one. An expired intent gets one too, so that rule 1
    /// can log the refusal.
    pub(crate) async fn adopt_intent(
        &self,
        account: &Account,
        policy: &Policy,
    ) -> Result<IntentMandates> {
        policy.validate()?;
        time_zone(&policy.time_zone)?;
        if *policy != policy.without_place() || !policy.approvals.is_empty() {
            return Err(Error::invalid(
                "The intent",
                "cannot have a parent, a holder, signers or approvals",
            ));
        }
        let mut tx = self.db.begin().await?;
        let all = mandates_of(tx.conn(), policy).await?;
        let strictest = all.iter().min_by_key(|mandate| match mandate.status {
            MandateStatus::Revoked => 0,
            MandateStatus::Paused => 1,
            MandateStatus::Active => 2,
        });
        if let Some(mandate) = strictest {
            return Ok(IntentMandates { deciding: mandate.clone(), all });
        }
        let id = mandate_id(policy)?;
        let draft = MandateDraft::new(&format!("Intent {id:.8}"), policy.clone(), None);
        let terms = Terms::new(id.clone(), 1, policy.clone())?;
        let mandate =
            self.issue_unsigned(tx, account, draft, Prepared::alone(terms)).await?.mandate;
        Ok(IntentMandates { deciding: mandate.clone(), all: vec![mandate] })
    }
}

impl Mandate {
    /// Whether two policies are the same intent. Time zones are compared from this mandate's
    /// creation on.
    pub(crate) fn reads_alike(&self, one: &Policy, other: &Policy) -> Result<bool> {
        Ok(intent_hash(one)? == intent_hash(other)?
            && offsets(one, self.created_at)? == offsets(other, self.created_at)?)
    }
}

/// The intent's existing mandates, oldest first.
async fn mandates_of(conn: &mut Conn, intent: &Policy) -> Result<Vec<Mandate>> {
    fill_in_hashes(conn).await?;
    let ids: Vec<(MandateId,)> = sql!(
        "SELECT id FROM mandates WHERE account_id = 'local' AND intent_hash = $1 ORDER BY created_at, id",
        intent_hash(intent)?
    )
    .all(conn)
    .await?;
    let mut mandates = Vec::new();
    for (id,) in ids {
        let (mandate, first) = (Mandate::load(conn, &id).await?, first_policy(conn, &id).await?);
        // Skip a mandate written in the dashboard, which has a random id and is not an intent.
        if *id != mandate_id(&first)? || !mandate.reads_alike(&first, intent)? {
            continue;
        }
        if !mandate.reads_alike(mandate.policy(), intent)? {
            return Err(MandateRefusal::IntentChanged
                .because("This intent has since been changed in the dashboard."));
        }
        mandates.push(mandate);
    }
    Ok(mandates)
}

async fn fill_in_hashes(conn: &mut Conn) -> Result<()> {
    let query = "SELECT id FROM mandates WHERE account_id = 'local' AND intent_hash IS NULL";
    for (id,) in sql!(query).all::<(MandateId,)>(conn).await? {
        let hash = intent_hash(&first_policy(conn, &id).await?)?;
        sql!("UPDATE mandates SET intent_hash = $2 WHERE id = $1", id, hash).run(conn).await?;
    }
    Ok(())
}

async fn first_policy(conn: &mut Conn, mandate_id: &MandateId) -> Result<Policy> {
    Ok(Revision::load(conn, mandate_id, 1).await?.claims.terms.policy)
}

fn mandate_id(policy: &Policy) -> Result<String> {
    let bytes = Digest::of_json(policy)?.0.first_chunk().copied().unwrap_or_default();
    Ok(Builder::from_custom_bytes(bytes).into_uuid().to_string())
}

/// Hashes the normalised policy without its time zone. The hash is stored, so a change here needs a
/// migration that clears the column.
fn intent_hash(policy: &Policy) -> Result<Digest> {
    Ok(Digest::of_json(&Policy { time_zone: String::new(), ..policy.normal_form() })?)
}

/// Each UTC offset of the budget's zone from `since` on, with the time at which it starts.
fn offsets(policy: &Policy, since: Timestamp) -> Result<Vec<(Timestamp, i32)>> {
    let zone = time_zone(&policy.normal_form().time_zone)?;
    let changes = zone.following(since).map(|it| (it.timestamp(), it.offset().seconds()));
    let mut offsets = vec![(since, zone.to_offset(since).seconds())];
    offsets.extend(changes.take(CLOCK_CHANGES_COMPARED));
    offsets.dedup_by_key(|(_, seconds)| *seconds);
    Ok(offsets)
}
