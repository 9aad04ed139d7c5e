//! Checks against other people's data, which is read from `$PROCURA_SHARED_DIR/data`.

use std::{fs, path::PathBuf};

use jiff::Timestamp;
use procura_gate::Cart;
use procura_proof::{
    Digest, canonical_json,
    jws::Jwks,
    receipt::{Mode, Presented, Rejection, open_receipt, verify_receipt},
};
use serde_json::{Value, from_str, from_value};

fn read(path: &str) -> String {
    let shared = std::env::var_os("PROCURA_SHARED_DIR").expect("PROCURA_SHARED_DIR is set");
    fs::read_to_string(PathBuf::from(shared).join("data").join(path)).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn behests_sample_receipt_verifies_against_its_own_keys() {
    let sample: Value = from_str(&read("behest-sample-receipt.json")).unwrap();
    let keys: Jwks = from_value(sample["jwks"].clone()).unwrap();
    let presented = Presented {
        jws: sample["receiptJws"].as_str().unwrap().into(),
        cart: sample["cart"].clone(),
        seller_slug: "ravi-spices".into(),
        mode: Mode::Audit,
    };
    let claims = verify_receipt(&presented, &keys, Timestamp::MAX).unwrap().claims;
    let cart: Cart = from_value(sample["cart"].clone()).unwrap();
    assert_eq!(Digest::of_json(&cart).unwrap(), claims.cart.hash);
    let mandate = sample["mandateJws"].as_str().unwrap();
    assert_eq!(Digest::of(mandate), claims.mandate.jws_hash);
    assert_eq!(open_receipt(mandate, &keys).err(), Some(Rejection::Malformed));
    let under_our_keys = open_receipt(&presented.jws, &crate::issuer::keys());
    assert_eq!(under_our_keys.err(), Some(Rejection::BadSignature));
}

#[test]
#[ignore = "needs ../shared"]
fn canonical_json_matches_the_rfc_8785_vectors() {
    for name in ["arrays", "french", "structures", "unicode", "values", "weird"] {
        let input: Value = from_str(&read(&format!("vectors/jcs/input/{name}.json"))).unwrap();
        let expected = read(&format!("vectors/jcs/output/{name}.json"));
        assert_eq!(canonical_json(&input).unwrap(), expected, "{name}");
    }
}
