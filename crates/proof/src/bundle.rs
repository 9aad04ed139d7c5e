//! A bundle: the files of evidence, as a folder or as one JSON object of their texts.

use serde::{Deserialize, Serialize};

use crate::Digest;

pub const RECORDS: &str = "records.jsonl";
pub const RECEIPTS: &str = "receipts.txt";
pub const PROOFS: &str = "proofs.jsonl";
pub const CHECKPOINT: &str = "checkpoint";
pub const CONSISTENCY: &str = "consistency.json";
pub const HEAD: &str = "head.jws";
pub const FILES: [&str; 6] = [RECORDS, RECEIPTS, PROOFS, CHECKPOINT, CONSISTENCY, HEAD];

/// The long files are of type `T`, so that they can be texts or streams. An absent file is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundle<T = String> {
    #[serde(rename = "records.jsonl")]
    pub records: T,
    /// One for each capture, in order.
    #[serde(rename = "receipts.txt")]
    pub receipts: T,
    /// One for each record of a mandate's bundle.
    #[serde(rename = "proofs.jsonl")]
    pub proofs: T,
    pub checkpoint: String,
    #[serde(rename = "consistency.json")]
    pub consistency: String,
    /// Empty for the whole log.
    #[serde(rename = "head.jws")]
    pub head: String,
}

/// An older checkpoint, and the proof that the bundle's own extends it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Consistency {
    pub checkpoint: String,
    pub proof: Vec<Digest>,
}

impl<T> Bundle<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Bundle<U> {
        let Self { records, receipts, proofs, checkpoint, consistency, head } = self;
        let [records, receipts, proofs] = [records, receipts, proofs].map(convert);
        Bundle { records, receipts, proofs, checkpoint, consistency, head }
    }
}

impl Bundle {
    /// The error completes a sentence that begins with the file's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| format!("is not a bundle: {cause}"))
    }

    /// The text of the file with this name, if a bundle has one.
    pub fn file(&mut self, name: &str) -> Option<&mut String> {
        Some(match name {
            RECORDS => &mut self.records,
            RECEIPTS => &mut self.receipts,
            PROOFS => &mut self.proofs,
            CHECKPOINT => &mut self.checkpoint,
            CONSISTENCY => &mut self.consistency,
            HEAD => &mut self.head,
            _ => return None,
        })
    }

    pub fn streams(&self) -> Bundle<&[u8]> {
        Bundle {
            records: self.records.as_bytes(),
            receipts: self.receipts.as_bytes(),
            proofs: self.proofs.as_bytes(),
            checkpoint: self.checkpoint.clone(),
            consistency: self.consistency.clone(),
            head: self.head.clone(),
        }
    }
}
