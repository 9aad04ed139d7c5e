use ed25519_dalek::SigningKey;
use jiff::Timestamp;
use procura_proof::{
    Digest,
    jws::{Jwk, Jwks, unwrap_pasted},
    mandate::MANDATE_TYP,
    receipt::{Rejection::*, *},
};
use serde_json::{Value, json};

use crate::issuer::{jwk, keys, sign, sign_with_header};

const ISSUED: i64 = 1_800_000_000;

struct Case {
    header: Value,
    claims: Value,
    keys: Jwks,
    presented: Presented,
    age_secs: i64,
}

type Change = fn(&mut Case);

impl Case {
    fn new() -> Self {
        let cart = json!({"currency": "USD", "items": [{"sku": "BOX"}], "totalCents": 4000});
        let claims = json!({
            "v": 1, "id": "r", "iss": "test", "iat": ISSUED, "seller": {"slug": "ravi"},
            "mandate": {"id": "m", "policyHash": Digest::of("p"), "jwsHash": Digest::of("j")},
            "cart": {"hash": Digest::of_json(&cart).unwrap(), "totalCents": 4000, "currency": "USD", "itemCount": 1},
            "decision": {"purchaseId": "p", "verdict": "ALLOW", "approver": "policy", "rulesetVersion": "1", "outcomes": []},
            "payment": {"processor": "paypal", "orderId": "O", "captureId": "C", "amountCents": 4000, "capturedAt": "2027-01-15T08:00:00Z"},
        });
        let presented =
            Presented { jws: String::new(), cart, seller_slug: "ravi".into(), mode: Mode::Live };
        let header = json!({"alg": "EdDSA", "kid": jwk().kid, "typ": RECEIPT_TYP});
        Self { header, claims, keys: keys(), presented, age_secs: 0 }
    }

    fn verify(mut self) -> Result<VerifiedReceipt, Rejection> {
        self.presented.jws = sign_with_header(&self.header, &self.claims);
        let now = Timestamp::from_second(ISSUED + self.age_secs).unwrap();
        verify_receipt(&self.presented, &self.keys, now)
    }
}

#[test]
fn each_fault_has_its_reason() {
    #[rustfmt::skip]
    let cases: &[(Change, Option<Rejection>)] = &[
        (|c| c.age_secs = 900, None),
        (|c| c.age_secs = 901, Some(Expired)),
        (|c| c.age_secs = -60, None),
        (|c| c.age_secs = -61, Some(Expired)),
        (|c| c.claims["iat"] = json!(i64::MIN), Some(Expired)),
        (|c| { c.age_secs = 99_999_999; c.presented.mode = Mode::Audit }, None),
        (|c| { c.presented.seller_slug = "Ravi".into(); c.presented.mode = Mode::Audit }, Some(WrongSeller)),
        (|c| c.header["alg"] = json!("none"), Some(BadSignature)),
        (|c| c.header["alg"] = json!("HS256"), Some(BadSignature)),
        (|c| c.header["crit"] = json!(["b64"]), Some(BadSignature)),
        (|c| c.header["kid"] = json!("other"), Some(BadSignature)),
        (|c| { c.header["jwk"] = json!(jwk()); c.keys.keys.clear() }, Some(BadSignature)),
        (|c| c.keys.keys[0].x = Jwk::from(SigningKey::from_bytes(&[8; 32]).verifying_key()).x, Some(BadSignature)),
        (|c| c.keys.keys[0].crv = "X25519".into(), Some(BadSignature)),
        (|c| c.keys.keys.insert(0, Jwk::default()), None),
        (|c| c.header["typ"] = json!(MANDATE_TYP), Some(Malformed)),
        (|c| c.header["typ"] = Value::Null, Some(Malformed)),
        (|c| c.claims["v"] = json!(2), Some(Malformed)),
        (|c| c.claims["payment"] = Value::Null, Some(Malformed)),
        (|c| c.presented.cart["totalCents"] = json!(4000.0), None),
        (|c| c.presented.cart["totalCents"] = json!(400), Some(CartMismatch)),
        (|c| c.presented.cart["note"] = json!("and a pony"), Some(CartMismatch)),
        (|c| c.claims["cart"]["currency"] = json!("JPY"), Some(AmountMismatch)),
        (|c| { c.claims["cart"]["totalCents"] = json!(1); c.claims["payment"]["amountCents"] = json!(1) }, Some(AmountMismatch)),
    ];
    for (row, (change, expected)) in cases.iter().enumerate() {
        let mut case = Case::new();
        change(&mut case);
        assert_eq!(case.verify().err(), *expected, "row {row}");
    }
}

#[test]
fn of_several_faults_the_first_is_named() {
    let faults: [(Change, &str); 6] = [
        (|c| c.keys.keys.clear(), "bad_signature"),
        (|c| c.claims["v"] = json!(0), "malformed"),
        (|c| c.age_secs = 901, "expired"),
        (|c| c.presented.seller_slug = "volt".into(), "wrong_seller"),
        (|c| c.presented.cart["items"] = json!([]), "cart_mismatch"),
        (|c| c.claims["payment"]["amountCents"] = json!(3999), "amount_mismatch"),
    ];
    for (first, (_, reason)) in faults.iter().enumerate() {
        let mut case = Case::new();
        faults[first..].iter().for_each(|(change, _)| change(&mut case));
        assert_eq!(json!(Answer::from(case.verify())), json!({"ok": false, "reason": reason}));
    }
}

#[test]
fn unknown_claims_are_ignored_and_handed_back() {
    let mut case = Case::new();
    case.claims["loyalty"] = json!({"points": 3});
    case.claims["payment"]["fee"] = json!(30);
    let expected = json!({"ok": true, "payload": case.claims});
    assert_eq!(json!(Answer::from(case.verify())), expected);
}

#[test]
fn any_changed_byte_fails() {
    let token = sign(RECEIPT_TYP, &Case::new().claims);
    assert!(open_receipt(&token, &keys()).is_ok());
    let unsigned = token.trim_end_matches(|c| c != '.');
    let mut forgeries = vec![format!("{token}."), format!("{token}=="), unsigned.into(), "".into()];
    for index in 0..token.len() {
        let mut bytes = token.clone().into_bytes();
        // In the signature's last letter, the next one differs only in bits that encode nothing.
        bytes[index] += 1;
        forgeries.push(String::from_utf8(bytes).unwrap());
    }
    for forgery in forgeries {
        assert_eq!(open_receipt(&forgery, &keys()).err(), Some(BadSignature), "{forgery}");
    }
}

#[test]
fn a_pasted_token_may_be_quoted_and_wrapped() {
    assert_eq!(unwrap_pasted("\u{feff} \"aa.b\r\n  b.cc\"\n"), "aa.bb.cc");
}
