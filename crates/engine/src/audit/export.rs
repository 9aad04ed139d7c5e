//! Bundles. Everything below a checkpoint is final, so an export needs no lock or snapshot.

use std::io::Write;

use procura_proof::{
    Digest,
    bundle::{Bundle, Consistency},
    canonical_json,
    checkpoint::{self, Checkpoint, HEAD_TYP, Head},
    merkle,
};

use super::{
    AuditLog,
    tree::{self, Nodes, Signed},
};
use crate::{Error, Mandate, Result, store::Db};

const BATCH: u32 = 500;

/// A record's `seq` and line, and the receipt if it is a capture.
type Row = (u64, String, Option<String>);

macro_rules! select_rows {
    ($only:literal) => {
        concat!(
            r#"SELECT r.seq, r.line, p.receipt_jws FROM log_records r
               LEFT JOIN purchases p ON p.id = r.purchase_id AND r.line LIKE '%"kind":"capture"%'
               WHERE r.seq >= $1 AND r.seq < $2 "#,
            $only,
            " ORDER BY r.seq LIMIT $3"
        )
    };
}

/// An export whose arguments were accepted, and that has written nothing yet.
pub struct Export {
    log: AuditLog,
    mandate_id: Option<String>,
    signed: Signed,
    consistency: String,
}

impl AuditLog {
    /// The whole log, or one mandate's records. `since` is an older checkpoint's note.
    pub async fn export(&self, mandate_id: Option<&str>, since: Option<&str>) -> Result<Export> {
        if let Some(id) = mandate_id {
            Mandate::load(&mut *self.store.read().await?, id).await?;
        }
        let signed = self.sign_all().await?;
        let consistency = match since {
            Some(note) => self.join(checkpoint::unwrap_pasted(note), signed.size).await?,
            None => String::new(),
        };
        Ok(Export {
            log: self.clone(),
            mandate_id: mandate_id.map(str::to_owned),
            signed,
            consistency,
        })
    }

    async fn join(&self, note: String, size: u64) -> Result<String> {
        let old = Checkpoint::open(&note, &self.trust().await?.log_keys)
            .ok_or_else(|| Error::invalid("--since", "is not a checkpoint that this log signed"))?;
        let mut db = self.store.read().await?;
        if old.size > size || tree::root(&mut db, old.size).await? != old.root {
            return Err(Error::conflict(
                "This log does not extend that checkpoint. Was it restored from an older backup?",
            ));
        }
        let proof = tree::consistency(&mut db, old.size, size).await?;
        Ok(canonical_json(&Consistency { checkpoint: note, proof })? + "\n")
    }
}

impl Export {
    pub fn tree_size(&self) -> u64 {
        self.signed.size
    }

    /// Streams the long files into `bundle`, and fills in the short ones. Returns the record count.
    pub async fn write(self, bundle: &mut Bundle<impl Write + Send>) -> Result<u64> {
        let (size, mut db) = (self.signed.size, self.log.store.read().await?);
        let (mut next, mut record_count, mut last_hash) = (0, 0, None);
        loop {
            let rows = self.rows_from(&mut db, next).await?;
            let Some((seq, line, _)) = rows.last() else { break };
            (next, last_hash) = (seq + 1, Some(Digest::leaf(line)));
            record_count += rows.len() as u64;
            for (_, line, receipt) in &rows {
                writeln!(bundle.records, "{line}")?;
                receipt.iter().try_for_each(|receipt| writeln!(bundle.receipts, "{receipt}"))?;
            }
            if self.mandate_id.is_some() {
                let paths: Vec<_> =
                    rows.iter().map(|(seq, ..)| merkle::inclusion_path(*seq, size)).collect();
                let nodes = Nodes::load(&mut db, paths.iter().flatten()).await?;
                for path in paths {
                    writeln!(bundle.proofs, "{}", serde_json::to_string(&nodes.hashes(path)?)?)?;
                }
            }
        }
        if let Some((mandate_id, last_hash)) = self.mandate_id.zip(last_hash) {
            let root_hash = tree::root(&mut db, size).await?;
            let head = Head { mandate_id, record_count, last_hash, tree_size: size, root_hash };
            bundle.head = self.log.keys.active(&mut db).await?.sign(HEAD_TYP, &head)? + "\n";
        }
        (bundle.checkpoint, bundle.consistency) = (self.signed.note, self.consistency);
        Ok(record_count)
    }

    pub async fn in_memory(self) -> Result<Bundle> {
        let mut bytes = Bundle::<Vec<u8>>::default();
        self.write(&mut bytes).await?;
        let Bundle { records, receipts, proofs, checkpoint, consistency, head } = bytes;
        let text = |bytes| String::from_utf8(bytes).map_err(Error::internal);
        let (records, receipts, proofs) = (text(records)?, text(receipts)?, text(proofs)?);
        Ok(Bundle { records, receipts, proofs, checkpoint, consistency, head })
    }

    async fn rows_from(&self, db: &mut Db, seq: u64) -> Result<Vec<Row>> {
        let size = self.signed.size;
        let query = match &self.mandate_id {
            Some(id) => sql!(select_rows!("AND r.mandate_id = $4"), seq, size, BATCH, id),
            None => sql!(select_rows!(""), seq, size, BATCH),
        };
        query.all(db).await
    }
}
