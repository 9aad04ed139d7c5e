use aws_lc_rs::{
    rand::SystemRandom,
    rsa::KeySize,
    signature::{
        ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair, RSA_PKCS1_SHA256, RsaKeyPair,
    },
};
use procura_proof::{
    Base64Url, Digest,
    passkey::{Assertion, Curve, PasskeyKey, RelyingParty},
};
use serde_json::{Value, json};

use crate::cbor::{bytes, int, map, text};

pub const USER_PRESENT: u8 = 0x01;
pub const USER_VERIFIED: u8 = 0x04;
const HAS_CREDENTIAL: u8 = 0x40;

pub struct Passkey(Secret);

enum Secret {
    Es256(EcdsaKeyPair),
    Rs256(RsaKeyPair),
}

/// What a browser and an authenticator put under the signature. A test spoils one field of it.
pub struct Ceremony {
    pub client_data: Value,
    pub rp_id: String,
    pub flags: u8,
    pub counter: u32,
}

impl Ceremony {
    pub fn new(party: &RelyingParty, challenge: &[u8]) -> Self {
        Self {
            client_data: json!({
                "type": "webauthn.get",
                "challenge": Base64Url::from(challenge),
                "origin": party.origin,
            }),
            rp_id: party.rp_id.clone(),
            flags: USER_PRESENT | USER_VERIFIED,
            counter: 0,
        }
    }

    fn authenticator_data(&self) -> Vec<u8> {
        [&Digest::of(&self.rp_id).0[..], &[self.flags], &self.counter.to_be_bytes()].concat()
    }
}

impl Passkey {
    pub fn es256() -> Self {
        Self(Secret::Es256(EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).unwrap()))
    }

    pub fn rs256() -> Self {
        Self(Secret::Rs256(RsaKeyPair::generate(KeySize::Rsa2048).unwrap()))
    }

    pub fn id(&self) -> Base64Url {
        Digest::of_json(&self.public_key()).unwrap().0[..].into()
    }

    pub fn public_key(&self) -> PasskeyKey {
        match &self.0 {
            Secret::Es256(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                PasskeyKey::Es256 { crv: Curve::P256, x: x.into(), y: y.into() }
            }
            Secret::Rs256(pair) => {
                // The offsets in the PKCS #1 form of a 2048-bit key.
                let der = pair.public_key().as_ref();
                PasskeyKey::Rs256 { n: der[9..265].into(), e: der[267..].into() }
            }
        }
    }

    /// The answer to `navigator.credentials.get`.
    pub fn sign(&self, ceremony: &Ceremony) -> Assertion {
        let (data, client) = (ceremony.authenticator_data(), ceremony.client_data.to_string());
        let (message, random) = ([&data[..], &Digest::of(&client).0].concat(), SystemRandom::new());
        let signature = match &self.0 {
            Secret::Es256(pair) => pair.sign(&random, &message).unwrap().as_ref().to_vec(),
            Secret::Rs256(pair) => {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, &message, &mut signature).unwrap();
                signature
            }
        };
        Assertion {
            credential_id: self.id(),
            authenticator_data: Base64Url(data),
            client_data_json: client.as_bytes().into(),
            signature: Base64Url(signature),
        }
    }

    /// The answer to `navigator.credentials.create`, as JSON, with no attestation.
    pub fn register(&self, mut ceremony: Ceremony) -> String {
        ceremony.client_data["type"] = "webauthn.create".into();
        ceremony.flags |= HAS_CREDENTIAL;
        let (id, model) = (self.id(), [0; 16]);
        let id_length = u16::try_from(id.0.len()).unwrap().to_be_bytes();
        let data =
            [&ceremony.authenticator_data()[..], &model, &id_length, &id.0, &self.cose_key()]
                .concat();
        let attestation = map(&[
            [text("fmt"), text("none")],
            [text("attStmt"), map(&[])],
            [text("authData"), bytes(&data)],
        ]);
        let response = json!({
            "attestationObject": Base64Url(attestation),
            "clientDataJSON": Base64Url(ceremony.client_data.to_string().into_bytes()),
        });
        json!({"id": id, "rawId": id, "type": "public-key", "extensions": {}, "response": response})
            .to_string()
    }

    /// The labels are those of RFC 9053 and RFC 8230.
    fn cose_key(&self) -> Vec<u8> {
        match self.public_key() {
            PasskeyKey::Es256 { x, y, .. } => map(&[
                [int(1), int(2)],
                [int(3), int(-7)],
                [int(-1), int(1)],
                [int(-2), bytes(&x.0)],
                [int(-3), bytes(&y.0)],
            ]),
            PasskeyKey::Rs256 { n, e } => map(&[
                [int(1), int(3)],
                [int(3), int(-257)],
                [int(-1), bytes(&n.0)],
                [int(-2), bytes(&e.0)],
            ]),
        }
    }
}
