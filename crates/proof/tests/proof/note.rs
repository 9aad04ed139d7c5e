use ed25519_dalek::SigningKey;
use procura_proof::{
    Digest,
    checkpoint::Checkpoint,
    note::{self, NoteKey},
};

fn signer(seed: u8, name: &str) -> (SigningKey, NoteKey) {
    let key = SigningKey::from_bytes(&[seed; 32]);
    let public = NoteKey { name: name.into(), key: key.verifying_key() };
    (key, public)
}

#[test]
fn a_strangers_signature_is_ignored_and_a_known_signers_must_hold() {
    let ((ours, known), (theirs, witness)) = (signer(1, "log"), signer(2, "witness"));
    let line =
        |text| note::sign(text, "witness", &theirs).rsplit_once("\n\n").unwrap().1.to_owned();
    let signed = note::sign("text\n", "log", &ours);
    let (cosigned, spoilt) = (signed.clone() + &line("text\n"), signed + &line("other\n"));
    let (one, both) = ([known.clone()], [known, witness]);
    assert_eq!(note::open(&cosigned, &both).unwrap().0, "text\n");
    assert!(note::open(&spoilt, &one).is_some());
    assert!(note::open(&spoilt, &both).is_none());
    assert!(note::open(&cosigned, &[]).is_none());
}

#[test]
fn a_checkpoint_has_one_spelling_and_its_keys_name() {
    let (key, public) = signer(1, "log");
    let checkpoint = Checkpoint { origin: "log".into(), size: 7, root: Digest::of("root") };
    let open = |text: String| {
        Checkpoint::open(&note::sign(&text, "log", &key), std::slice::from_ref(&public))
    };
    assert_eq!(open(checkpoint.text() + "an extension\n"), Some(checkpoint.clone()));
    for (old, new) in [("\n7\n", "\n07\n"), ("\n7\n", "\n+7\n"), ("log\n", "other\n")] {
        assert_eq!(open(checkpoint.text().replacen(old, new, 1)), None, "{new}");
    }
    assert_eq!(public.to_string().parse(), Ok(public.clone()));
    assert!(public.to_string().replace("log+", "other+").parse::<NoteKey>().is_err());
}
