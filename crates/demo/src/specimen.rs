//! Specimens: copies of a log, signed with a throwaway key, on which anyone can try forgeries.

use procura_engine::{Engine, Error, Result, id::MandateId, identity::Account};
use procura_forgery::{Sample, Specimen, Unforgeable};

use crate::refusal::DemoRefusal;

/// Anyone can ask for a specimen, so its size is capped.
const SPECIMEN_RECORDS: u32 = 200;

/// A copy of the first records of the mandate's tree, from the topmost mandate that the account
/// oversees. The server's real key has no part in it.
pub async fn specimen(engine: &Engine, account: &Account, id: &MandateId) -> Result<Specimen> {
    let mut top = engine.mandates.overseen(account, id).await?.mandate;
    while let Some(parent_id) = top.parent_id() {
        match engine.mandates.overseen(account, &parent_id).await {
            Err(Error::NotFound(_)) => break,
            parent => top = parent?.mandate,
        }
    }
    let id = &top.id;
    let trust = engine.evidence.mandate_trust(account, id).await?;
    let records = engine.evidence.first_records(account, id, SPECIMEN_RECORDS).await?;
    Specimen::new(&records, &trust, rand::random()).map_err(|cause| match cause {
        Unforgeable::Needs(what) => {
            DemoRefusal::TooLittleToCopy.because(format!("A copy needs {what}"))
        }
        cause => Error::internal(cause),
    })
}

/// A copy of a recorded history.
pub fn sample_specimen(sample: Sample) -> Result<Specimen> {
    let (bundle, trust) = sample.read().map_err(Error::internal)?;
    Specimen::new(&bundle.records, &trust, rand::random()).map_err(Error::internal)
}
