//! Logs outlive the code that wrote them, so these lines must always read and write unchanged.

use procura_proof::{
    Digest, canonical_json,
    record::{Record, salted_hash},
};

#[test]
fn a_record_of_each_kind_keeps_its_bytes() {
    let mut kinds = Vec::new();
    for line in include_str!("records.jsonl").lines() {
        let record: Record = serde_json::from_str(line).unwrap();
        assert_eq!(canonical_json(&record).unwrap(), line);
        kinds.push(record.event.as_ref().to_owned());
    }
    assert_eq!(
        kinds.join(" "),
        "key mandate pause resume decision approval charge in_doubt settling capture release revocation"
    );
}

#[test]
fn hashes_are_those_that_sha256sum_gives() {
    assert_eq!(
        Digest::leaf("{}").to_string(),
        "28a3a18f6cd6406b086e9ffda1f9b8a13dbcf44b0f3f32cb9031a11fd053acf9"
    );
    assert_eq!(
        salted_hash("salt", "text").to_string(),
        "b5d7cebb62064f259953772bc92e95dfc225e677a91ea83b6eb10faa9ebadaa1"
    );
}

#[test]
fn a_hash_has_one_spelling() {
    for text in ["A".repeat(64), "a".repeat(62), "a".repeat(66), "g".repeat(64)] {
        assert!(text.parse::<Digest>().is_err(), "{text}");
    }
}
