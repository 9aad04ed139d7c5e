//! What an account can download of the log: a mandate's bundle and its trust file.

use procura_proof::trust::{Pin, Trust};

use super::Evidence;
use crate::{
    Result,
    download::Download,
    id::{DisputeId, MandateId},
    identity::Account,
    mandate::Revision,
};

impl Evidence {
    /// The bundle of a mandate that the account oversees, with all beneath it. `since` is the size of an earlier checkpoint to
    /// prove the bundle consistent with.
    pub async fn mandate_bundle_json(
        &self,
        account: &Account,
        id: &MandateId,
        since: Option<u64>,
    ) -> Result<Download> {
        self.mandates.overseen(account, id).await?;

        let since = match since {
            Some(size) => Some(self.log.signed_at(Some(size)).await?.note),
            None => None,
        };
        self.export(Some(id), since.as_deref()).await?.json().await
    }

    /// The bundle of the mandate under which the disputed purchase was made.
    pub async fn dispute_bundle_json(
        &self,
        account: &Account,
        dispute_id: &DisputeId,
    ) -> Result<Download> {
        let id = self.settlement.dispute_case(account, dispute_id).await?.sale.mandate_id;
        self.export(Some(&id), None).await?.json().await
    }

    /// The log's keys, with the buyer's passkey pinned to each revision that it signed.
    pub async fn mandate_trust(&self, account: &Account, id: &MandateId) -> Result<Trust> {
        self.mandates.overseen(account, id).await?;
        let revisions: Vec<Revision> = sql!(
            "SELECT jws, claims, words FROM mandate_revisions WHERE mandate_id = $1 ORDER BY revision",
            id
        )
        .all(&mut *self.db.read().await?)
        .await?;
        let pin = |Revision { claims, .. }| {
            let (public_key, revision) = (claims.passkey?.public_key, claims.terms.revision);
            Some(Pin { mandate_id: claims.terms.id, revision, public_key })
        };
        let pins = revisions.into_iter().filter_map(pin).collect();
        Ok(Trust { pins, ..self.log.trust().await? })
    }

    /// The lines of the first records of a mandate and those beneath it, each with its line feed.
    pub async fn first_records(
        &self,
        account: &Account,
        id: &MandateId,
        most: u32,
    ) -> Result<String> {
        self.mandates.overseen(account, id).await?;
        let lines = sql!(
            "SELECT line FROM log_records WHERE mandate_id IN (SELECT mandate_id FROM mandate_ancestors WHERE ancestor_id = $1 UNION ALL SELECT $1)
             ORDER BY seq LIMIT $2",
            id,
            most
        );
        let lines: Vec<(String,)> = lines.all(&mut *self.db.read().await?).await?;
        Ok(lines.into_iter().map(|(line,)| line + "\n").collect())
    }
}
