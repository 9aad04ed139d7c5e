//! What the operator signs about the log: a checkpoint of all of it, and the head of one mandate.

use base64::{Engine, engine::general_purpose::STANDARD};
use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};

use crate::{
    Digest,
    jws::{self, Jwks},
    note::{self, NoteKey},
};

pub const HEAD_TYP: &str = "procura-head+jws";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The log's name, which its keys also bear.
    pub origin: String,
    pub size: u64,
    pub root: Digest,
}

impl Checkpoint {
    /// `None` unless one of `keys` signed this note, for the log that the key is named after.
    pub fn open(note: &str, keys: &[NoteKey]) -> Option<Self> {
        let (text, signer) = note::open(note, keys)?;
        let mut lines = text.split('\n');
        let checkpoint = Self {
            origin: lines.next()?.to_owned(),
            size: lines.next()?.parse().ok()?,
            root: Digest(STANDARD.decode(lines.next()?).ok()?.try_into().ok()?),
        };
        (checkpoint.origin == signer.name && text.starts_with(&checkpoint.text()))
            .then_some(checkpoint)
    }

    pub fn text(&self) -> String {
        format!("{}\n{}\n{}\n", self.origin, self.size, STANDARD.encode(self.root.0))
    }

    pub fn sign(&self, key: &SigningKey) -> String {
        note::sign(&self.text(), &self.origin, key)
    }

    pub fn tree(&self) -> (u64, Digest) {
        (self.size, self.root)
    }
}

/// A note as it comes from a file or a paste, which may have changed the space around its lines.
pub fn unwrap_pasted(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
    let lines: String = lines.filter(|it| !it.is_empty()).flat_map(|it| [it, "\n"]).collect();
    lines.replacen("\n— ", "\n\n— ", 1)
}

/// The operator's statement that a mandate and those beneath it had exactly these records in the tree of this size.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Head {
    pub mandate_id: String,
    pub record_count: u64,
    pub last_hash: Digest,
    pub tree_size: u64,
    pub root_hash: Digest,
    /// Set if the bundle also has the mandates beneath, which `last_hash` does not chain to: the
    /// root of a tree of the bundle's own records.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub records_hash: Option<Digest>,
}

impl Head {
    pub fn open(token: &str, keys: &Jwks) -> Option<Self> {
        let verified = jws::verify(token, keys).filter(|it| it.typ.as_deref() == Some(HEAD_TYP))?;
        serde_json::from_slice(&verified.payload).ok()
    }
}
