//! Reads one line of the log, in the version that it was written in.

use procura_v1 as v1;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    Digest,
    digest::parse_canonical,
    record::{Event, Record},
};

pub struct Entry {
    pub record: Record,
    /// The leaf hash of the line.
    pub hash: Digest,
    /// For a decision: the hash of the cart's bytes in the line.
    pub cart_hash: Option<Digest>,
    /// For a decision of version 1's rules: the same, as that version's own code reads it.
    pub old_decision: Option<Box<v1::record::Decided>>,
}

impl Entry {
    /// `None` unless the line is a record of a known version, in canonical form.
    pub fn parse(line: &str) -> Option<Self> {
        let record = parse_canonical::<Record>(line).filter(|it| it.v == it.version())?;
        let (mut cart_hash, mut old_decision) = (None, None);
        if let Event::Decision(decided) | Event::ParentDecision(decided) = &record.event {
            cart_hash = Some(hash_of_cart(line)?);
            if decided.ran_version_1() {
                let old = parse_canonical::<v1::record::Record>(line)?;
                let v1::record::Event::Decision(decided) = old.event else { return None };
                old_decision = Some(decided);
            }
        }
        Some(Self { record, hash: Digest::leaf(line), cart_hash, old_decision })
    }
}

/// The line is canonical JSON, so the part of it that holds the cart is too.
fn hash_of_cart(line: &str) -> Option<Digest> {
    #[derive(Deserialize)]
    struct Received<'a> {
        #[serde(borrow)]
        cart: &'a RawValue,
    }
    Some(Digest::of(serde_json::from_str::<Received>(line).ok()?.cart.get()))
}
