use procura_gate::{Budget, Currency, Period, Policy};
use procura_proof::{
    Base64Url, Digest,
    mandate::{MandateError::*, *},
    passkey::AssertionError,
    receipt::{RECEIPT_TYP, Rejection, open_receipt},
};
use procura_testkit::{Ceremony, Passkey};
use serde_json::json;

use crate::issuer::{keys, party, sign};

type Row = (fn(&mut MandateClaims), Option<MandateError>);

fn terms(amount_cents: i64) -> Terms {
    let policy = Policy::new(Currency::USD, Budget { amount_cents, period: Period::Month });
    Terms::new("m".into(), 1, policy).unwrap()
}

fn consented() -> MandateClaims {
    let (passkey, terms, nonce) = (Passkey::es256(), terms(6000), Base64Url(vec![1; 16]));
    let assertion = passkey.sign(&Ceremony::new(&party(), &terms.challenge(&nonce).unwrap().0));
    let passkey = Some(PasskeyConsent {
        nonce,
        public_key: passkey.public_key(),
        assertion,
        batch: Vec::new(),
    });
    let confirmation = Confirmation::Passkey;
    MandateClaims { v: 1, iss: "test".into(), iat: 0, terms, confirmation, passkey }
}

#[test]
fn not_even_the_issuer_can_change_what_a_passkey_signed() {
    const ANOTHER: Option<MandateError> =
        Some(MandateError::Passkey(AssertionError::WrongChallenge));
    #[rustfmt::skip]
    let cases: &[Row] = &[
        (|_| {}, None),
        (|m| { m.confirmation = Confirmation::Session; m.passkey = None }, None),
        (|m| m.confirmation = Confirmation::Session, Some(Malformed)),
        (|m| m.passkey = None, Some(Malformed)),
        (|m| m.v = 2, Some(Malformed)),
        (|m| m.terms.readback_version = 3, Some(Malformed)),
        (|m| m.terms.readback_version = 1, Some(Malformed)),
        (|m| m.terms.policy.max_quantity = 6, Some(PolicyHash)),
        (|m| m.terms.readback.push('!'), Some(ReadbackHash)),
        (|m| { m.terms.policy = terms(9000).policy; m.terms.policy_hash = terms(9000).policy_hash }, Some(ReadbackText)),
        (|m| m.terms = terms(9000), ANOTHER),
        (|m| m.terms.id = "n".into(), ANOTHER),
        (|m| m.terms.revision = 2, ANOTHER),
        (|m| m.terms.cnf = Some(AgentBinding { jwk: json!(crate::issuer::jwk()).try_into().unwrap() }), ANOTHER),
        (|m| m.passkey.as_mut().unwrap().nonce.0[0] = 2, ANOTHER),
    ];
    let good = consented();
    for (row, (change, error)) in cases.iter().enumerate() {
        let mut claims = good.clone();
        change(&mut claims);
        let found = verify_mandate(&sign(MANDATE_TYP, &json!(claims)), &keys(), &party());
        assert_eq!(found, error.map_or(Ok(claims), Err), "row {row}");
    }
}

#[test]
fn a_mandate_needs_its_issuer_its_type_and_a_known_policy() {
    let mut claims = json!(consented());
    let token = sign(MANDATE_TYP, &claims);
    assert_eq!(verify_mandate(&token, &Default::default(), &party()), Err(BadSignature));
    assert_eq!(open_receipt(&token, &keys()).err(), Some(Rejection::Malformed));
    assert_eq!(verify_mandate(&sign(RECEIPT_TYP, &claims), &keys(), &party()), Err(Malformed));
    claims["policy"]["onlyOnSundays"] = json!(true);
    assert_eq!(verify_mandate(&sign(MANDATE_TYP, &claims), &keys(), &party()), Err(Malformed));
}

#[test]
fn the_challenges_hash_these_bytes() {
    let (policy_hash, readback_hash) = (Digest([0xaa; 32]), Digest([0xbb; 32]));
    let terms = Terms { policy_hash, readback_hash, ..terms(1) };
    let (a, b) = ("a".repeat(64), "b".repeat(64));
    let mandate = format!(
        r#"procura-mandate-v1
{{"agentKey":null,"id":"m","nonce":"AQID","policyHash":"{a}","readbackHash":"{b}","revision":1}}"#
    );
    let approval = format!("procura-approval-v1\n{{\"cartHash\":\"{a}\",\"purchaseId\":\"p\"}}");
    assert_eq!(terms.challenge(&Base64Url(vec![1, 2, 3])).unwrap(), Digest::of(mandate));
    assert_eq!(approval_challenge("p", policy_hash, None).unwrap(), Digest::of(approval));
    let approval = format!(
        r#"procura-approval-v2
{{"cartHash":"{a}","payWith":"saved_wallet","purchaseId":"p"}}"#
    );
    let pay_with = Some(procura_proof::record::PayWith::SavedWallet);
    assert_eq!(approval_challenge("p", policy_hash, pay_with).unwrap(), Digest::of(approval));
    let confirmation = format!(
        r#"procura-confirmation-v1
{{"action":"resume_mandate","mandateId":"m","valuesHash":"{a}"}}"#
    );
    let challenge = procura_proof::confirmation::confirmation_challenge(
        "resume_mandate",
        Some("m"),
        policy_hash,
    );
    assert_eq!(challenge.unwrap(), Digest::of(confirmation));
}

#[test]
fn the_policy_is_hashed_as_received_and_must_be_spelt_out() {
    let mut claims = json!(consented());
    claims["confirmation"] = json!("session");
    claims.as_object_mut().unwrap().remove("passkey");
    let verify = |claims: &_| verify_mandate(&sign(MANDATE_TYP, claims), &keys(), &party()).err();
    assert_eq!(verify(&claims), None);
    claims["policy"].as_object_mut().unwrap().remove("maxQuantity");
    assert_eq!(verify(&claims), Some(PolicyHash), "the hash is that of the defaults filled in");
    claims["policyHash"] = json!(Digest::of_json(&claims["policy"]).unwrap());
    assert_eq!(verify(&claims), Some(PolicyHash), "a field is left to its default");
}
