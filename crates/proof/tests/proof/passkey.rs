use procura_proof::{
    Digest,
    passkey::{Assertion, AssertionError, AssertionError::*},
};
use procura_testkit::{Ceremony, Passkey, USER_PRESENT, USER_VERIFIED};
use serde_json::json;

use crate::issuer::party;

type Row<T> = (fn(&mut T), Result<u32, AssertionError>);

#[test]
fn each_check_fails_alone_under_a_good_signature() {
    #[rustfmt::skip]
    let cases: &[Row<Ceremony>] = &[
        (|c| c.counter = 0x0102_0304, Ok(0x0102_0304)),
        (|c| c.client_data["other_keys_can_be_added_here"] = json!("yes"), Ok(0)),
        (|c| c.client_data["crossOrigin"] = json!(false), Ok(0)),
        (|c| c.client_data["crossOrigin"] = json!(true), Err(WrongOrigin)),
        (|c| c.client_data["type"] = json!("webauthn.create"), Err(WrongType)),
        (|c| c.client_data["challenge"] = json!("AAAA"), Err(WrongChallenge)),
        (|c| c.client_data["origin"] = json!("https://procura.example:8443"), Err(WrongOrigin)),
        (|c| c.client_data["origin"] = json!("http://procura.example"), Err(WrongOrigin)),
        (|c| c.client_data = json!({}), Err(Malformed)),
        (|c| c.rp_id = "example".into(), Err(WrongRelyingParty)),
        (|c| c.flags = USER_VERIFIED, Err(UserAbsent)),
        (|c| c.flags = USER_PRESENT, Err(UserUnverified)),
    ];
    let challenge = Digest::of("terms");
    for passkey in [Passkey::es256(), Passkey::rs256()] {
        for (row, (change, expected)) in cases.iter().enumerate() {
            let mut ceremony = Ceremony::new(&party(), &challenge.0);
            change(&mut ceremony);
            let found = passkey.sign(&ceremony).verify(&passkey.public_key(), challenge, &party());
            assert_eq!(found, *expected, "row {row}");
        }
    }
}

#[test]
fn the_signature_covers_everything_and_fits_one_key() {
    let cases: &[Row<Assertion>] = &[
        (|a| a.signature.0[20] ^= 1, Err(BadSignature)),
        (|a| a.signature.0.clear(), Err(BadSignature)),
        (|a| a.authenticator_data.0[36] ^= 1, Err(BadSignature)),
        (|a| a.client_data_json.0.push(b' '), Err(BadSignature)),
        (|a| a.authenticator_data.0.truncate(36), Err(Malformed)),
    ];
    let challenge = Digest::of("terms");
    for make in [Passkey::es256, Passkey::rs256] {
        let passkey = make();
        let good = passkey.sign(&Ceremony::new(&party(), &challenge.0));
        assert_eq!(good.verify(&make().public_key(), challenge, &party()), Err(BadSignature));
        for (change, expected) in cases {
            let mut assertion = good.clone();
            change(&mut assertion);
            assert_eq!(assertion.verify(&passkey.public_key(), challenge, &party()), *expected);
        }
    }
}
