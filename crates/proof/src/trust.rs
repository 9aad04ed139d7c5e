//! What a checker brings to a bundle: the keys that they trust, and what they kept earlier.

use serde::{Deserialize, Serialize};

use crate::{
    bundle::Bundle,
    checkpoint::{self, Checkpoint, Head},
    jws::{self, Jwks},
    note::NoteKey,
    passkey::{PasskeyKey, RelyingParty},
    receipt::{ReceiptClaims, open_receipt},
};

/// Unknown fields are refused, so that a misspelt `pins` cannot switch a check off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Trust {
    pub jwks: Jwks,
    pub log_keys: Vec<NoteKey>,
    pub origin: String,
    pub rp_id: String,
    /// Where the same log was served before.
    #[serde(default)]
    pub former_sites: Vec<RelyingParty>,
    #[serde(default)]
    pub pins: Vec<Pin>,
}

/// The checker's requirement that a mandate reached this revision, and that this passkey signed it.
/// Each later revision must then be signed by a key that the one before lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Pin {
    pub mandate_id: String,
    pub revision: u32,
    pub public_key: PasskeyKey,
}

impl Trust {
    /// The error completes a sentence that begins with the file's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        let trust: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| format!("is not a trust file: {cause}"))?;
        if !trust.jwks.has_usable_key() || trust.log_keys.is_empty() {
            return Err("needs an Ed25519 key in both jwks and logKeys".to_owned());
        }
        Ok(trust)
    }

    /// The site with this origin, or else the present one.
    pub fn site(&self, origin: &str) -> RelyingParty {
        let former = self.former_sites.iter().find(|site| site.origin == origin).cloned();
        former.unwrap_or(RelyingParty { origin: self.origin.clone(), rp_id: self.rp_id.clone() })
    }

    /// The pins on this revision and on those before it.
    pub(crate) fn pins_on(&self, mandate_id: &str, revision: u32) -> impl Iterator<Item = &Pin> {
        self.pins.iter().filter(move |pin| pin.mandate_id == mandate_id && pin.revision <= revision)
    }
}

/// Checkpoints, heads and receipts that the checker saved earlier. The bundle must agree with each.
#[derive(Clone, Debug, Default)]
pub struct Kept {
    pub checkpoints: Vec<Checkpoint>,
    pub heads: Vec<Head>,
    pub receipts: Vec<ReceiptClaims>,
}

impl Kept {
    /// Takes a checkpoint, a head, a receipt or an earlier bundle. The error follows the file's name.
    pub fn add(&mut self, text: &str, trust: &Trust) -> Result<(), &'static str> {
        // A mandate's head fixes all of its earlier records, and needs no consistency proof.
        let earlier = Bundle::parse(text).ok();
        let text = earlier.as_ref().map_or(text, |bundle| match bundle.head.as_str() {
            "" => &bundle.checkpoint,
            head => head,
        });
        let (note, token) = (checkpoint::unwrap_pasted(text), jws::unwrap_pasted(text));
        if let Some(checkpoint) = Checkpoint::open(&note, &trust.log_keys) {
            self.checkpoints.push(checkpoint);
        } else if let Some(head) = Head::open(&token, &trust.jwks) {
            self.heads.push(head);
        } else if let Ok(receipt) = open_receipt(&token, &trust.jwks) {
            self.receipts.push(receipt.claims);
        } else {
            return Err(
                "is not a checkpoint, receipt, head or bundle that a key in the trust file signed",
            );
        }
        Ok(())
    }
}
