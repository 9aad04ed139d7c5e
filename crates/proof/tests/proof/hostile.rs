//! Bundles that nobody would export.

use procura_proof::{
    audit::{explain, verify},
    bundle::{Bundle, FILES},
};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};

use crate::case::*;

fn runner(cases: u32) -> TestRunner {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(4), None);
    TestRunner::new(Config { cases, rng_seed, failure_persistence, ..Config::default() })
}

/// The whole log and a mandate's bundle, each with a consistency proof.
fn both_kinds() -> [Case; 2] {
    [false, true].map(|excerpt| {
        let mut case = Case::new();
        case.since(9);
        if excerpt {
            case.excerpt();
        }
        assert_eq!(case.outcome(), "valid");
        case
    })
}

/// Whether the bundle still passes with one byte of one file changed.
fn survives(case: &Case, name: &str, place: usize, flip: u8) -> bool {
    let mut bundle = case.bundle.clone();
    let mut bytes = bundle.file(name).unwrap().clone().into_bytes();
    bytes[place] ^= flip;
    *bundle.file(name).unwrap() = String::from_utf8_lossy(&bytes).into_owned();
    let mut streams = bundle.streams();
    if name == FILES[0] {
        streams.records = &bytes;
    }
    verify(streams, &case.trust, &case.kept, |_| None).ok
}

fn lengths(case: &Case) -> impl Iterator<Item = (&'static str, usize)> {
    let length = |name| (name, case.bundle.clone().file(name).unwrap().len());
    FILES.map(length).into_iter().filter(|(_, length)| *length > 0)
}

#[test]
fn no_changed_byte_of_any_file_passes() {
    for case in both_kinds() {
        for (name, length) in lengths(&case) {
            // The ends are where a forgiving reader would let a change through.
            for (place, flip) in
                [(0, 1), (length - 1, b'\n' ^ b' '), (length - 2, 1), (length - 3, 1)]
            {
                assert!(!survives(&case, name, place, flip), "{name} at {place}");
            }
            let changed = runner(100).run(&(0..length, 1..=u8::MAX), |(place, flip)| {
                prop_assert!(!survives(&case, name, place, flip), "{name}");
                Ok(())
            });
            changed.unwrap();
        }
    }
}

#[test]
fn no_changed_byte_of_a_downloaded_bundle_passes() {
    let [_, case] = both_kinds();
    let file = json!(case.bundle).to_string().into_bytes();
    let changed = runner(200).run(&(0..file.len(), 1..128_u8), |(place, flip)| {
        let mut bytes = file.clone();
        bytes[place] ^= flip;
        if let Ok(bundle) = Bundle::parse(&String::from_utf8_lossy(&bytes)) {
            prop_assert!(!verify(bundle.streams(), &case.trust, &case.kept, |_| None).ok);
        }
        Ok(())
    });
    changed.unwrap();
}

fn leaves(value: &Value, at: String) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, it)| leaves(it, format!("{at}/{name}"))).collect()
        }
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(it, n)| leaves(it, format!("{at}/{n}"))).collect()
        }
        _ => vec![at],
    }
}

/// Signed again, so that the extreme value gets past the hashes and into the arithmetic.
#[test]
fn no_extreme_number_or_time_in_a_signed_log_causes_a_panic() {
    let mut case = Case::new();
    case.history.records.truncate(REFUND as usize + 1);
    let (honest, mut tried) = (case.history.records.clone(), 0);
    let big = 9_000_000_000_000_000_000_i64;
    let times = ["-009999-01-02T01:59:59Z", "9999-12-30T22:00:00Z"];
    for seq in [ALLOWED, CAPTURE, REFUND - 1, REFUND] {
        let record = json!(honest[seq as usize]);
        for pointer in leaves(&record, String::new()) {
            let extremes = match record.pointer(&pointer).unwrap() {
                Value::Number(_) => vec![json!(-big), json!(big), json!(u32::MAX)],
                Value::String(text) if text.starts_with("2027-") => times.map(Value::from).into(),
                _ => continue,
            };
            for extreme in extremes {
                let mut changed = record.clone();
                *changed.pointer_mut(&pointer).unwrap() = extreme;
                if pointer == "/at" && seq == ALLOWED {
                    changed["facts"]["now"] = changed["at"].clone();
                }
                if seq == ALLOWED {
                    changed["cartHash"] =
                        json!(procura_proof::Digest::of_json(&changed["cart"]).unwrap());
                }
                let Ok(changed) = serde_json::from_value(changed) else { continue };
                case.history.records = [&honest[..seq as usize], &[changed]].concat();
                case.seal();
                case.verify();
                explain(|| Ok(case.bundle.records.as_bytes()), seq).ok();
                tried += 1;
            }
        }
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn noise_and_cut_files_are_refused() {
    let [_, case] = both_kinds();
    let spoilt =
        runner(200).run(&(0..FILES.len(), any::<Index>(), ".{0,40}"), |(file, cut, noise)| {
            let mut bundle = case.bundle.clone();
            let text = bundle.file(FILES[file]).unwrap();
            *text = text
                .chars()
                .take(1 + cut.index(text.chars().count() - 2))
                .chain(noise.chars())
                .collect();
            prop_assert!(!verify(bundle.streams(), &case.trust, &case.kept, |_| None).ok);
            Ok(())
        });
    spoilt.unwrap();
    let endless = std::io::BufReader::new(std::io::repeat(b'['));
    let mut bundle = case.bundle.streams().map(|it| Box::new(it) as Box<dyn std::io::BufRead>);
    bundle.records = Box::new(endless);
    let report = verify(bundle, &case.trust, &case.kept, |_| None);
    assert!(report.failure.unwrap().detail.contains("over 1 MiB"));
}
