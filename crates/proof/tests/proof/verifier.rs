//! What the verifier accepts, and what it says.

use procura_forgery::{Forgery, Specimen};
use procura_gate::{Category::Spices, Verdict};
use procura_proof::{
    audit::{explain, verify},
    mandate::Confirmation,
    record::{Event, PayoutState},
    trust::{Kept, Pin, Trust},
};
use serde_json::json;

use crate::case::*;

#[test]
fn the_report_counts_what_it_checked_and_ends_with_what_it_could_not() {
    let mut case = Case::new();
    let report = case.verify().to_string();
    for words in [
        "The whole log: 24 records, 2 mandates.",
        "5 decisions replayed (3 ALLOW, 1 ASK, 1 BLOCK), 2 receipts matched, 1 hold still open.",
        "- Catalog facts",
        "- The intent verdicts",
        "- Times",
        "- Consent to 1 mandate revision confirmed without a passkey.",
        "- Whose passkey signed 2 mandate revisions with no pin",
        "- Completeness: you kept no checkpoint or receipt",
    ] {
        assert!(report.contains(words), "{report}\nlacks {words}");
    }
    let public_key = case.history.passkey.public_key();
    case.trust.pins.push(Pin { mandate_id: "a".into(), revision: 1, public_key });
    case.keep(&case.checkpoint_at(9));
    case.keep(case.bundle.receipts.clone().lines().next().unwrap());
    case.since(9);
    case.excerpt();
    let report = case.verify().to_string();
    assert!(report.contains("17 records of mandate a, from a log of 24."), "{report}");
    assert!(
        report.contains("past the 9 records of your checkpoint, and past record 5"),
        "{report}"
    );
    assert!(!report.contains("no pin") && !report.contains("Consent"), "{report}");
    assert!(report.ends_with("Only the whole log shows that."), "{report}");
}

#[test]
fn a_returned_payout_may_be_sent_again_and_late_money_frees_no_budget() {
    let mut case = Case::new();
    case.history.follow(&case.paid, payout("first", PayoutState::Returned, 450));
    case.history.follow(&case.paid, payout("second", PayoutState::Sending, 350));
    let payment = case.history.payment(&case.released);
    case.history.follow(&case.released, |purchase_id| Event::LateCapture { purchase_id, payment });
    case.history.follow(&case.released, refund(700));
    case.seal();
    assert_eq!(case.record(NEXT + 3)["amountCents"], 0);
    assert_eq!(case.outcome(), "valid");
    case.history.follow(&case.paid, payout("first", PayoutState::Returned, 450));
    case.seal();
    assert_eq!(case.outcome(), "time.reuse fails at record 28");
}

#[test]
fn a_purchase_counts_only_in_its_own_period_and_window() {
    let mut case = Case::new();
    case.history.sign("c", policy(json!({})), Confirmation::Session);
    let mut usage_at = |time: &str| {
        case.history.now = time.parse().unwrap();
        assert_eq!(case.history.decide("c", Spices, 100).verdict, Verdict::Allow);
        let usage = &json!(case.history.records.last())["facts"]["usage"];
        ["heldCents", "windowPurchases", "unapprovedCents"]
            .map(|name| usage[name].as_i64().unwrap())
    };
    assert_eq!(usage_at("2027-01-31T00:00:00Z"), [0, 0, 0]);
    assert_eq!(usage_at("2027-01-31T00:59:59.999Z"), [100, 1, 100]);
    assert_eq!(usage_at("2027-01-31T01:00:00Z"), [200, 2, 100]);
    assert_eq!(usage_at("2027-02-01T00:00:00Z"), [0, 2, 0]);
    case.seal();
    assert_eq!(case.outcome(), "valid");
}

#[test]
fn a_period_in_a_zone_that_is_not_known_is_reported_as_not_proven() {
    let mut case = Case::new();
    case.history.sign("c", policy(json!({"timeZone": "Asia/Kolkata"})), Confirmation::Session);
    // These bounds are UTC's, and so wrong for Kolkata.
    case.history.decide("c", Spices, 100);
    case.seal();
    assert!(case.verify().to_string().contains("The period bounds and local time of 1 decision"));
    let kolkata = |_: &str| Some(jiff::tz::Offset::from_seconds(19_800).unwrap().to_time_zone());
    let report = verify(case.bundle.streams(), &case.trust, &case.kept, kolkata);
    assert_eq!(report.failure.unwrap().headline(), "time.period fails at record 25");
}

#[test]
fn evidence_that_an_editor_saved_again_is_refused_with_the_cause() {
    let mut case = Case::new();
    case.since(9);
    case.excerpt();
    let original = case.bundle.clone();
    for name in procura_proof::bundle::FILES {
        let text = original.clone().file(name).unwrap().clone();
        for (saved, cause) in
            [(text.replace('\n', "\r\n"), "Windows"), (format!("\u{feff}{text}"), "byte-order")]
        {
            case.bundle = original.clone();
            *case.bundle.file(name).unwrap() = saved;
            assert!(case.verify().failure.unwrap().detail.contains(cause), "{name}");
        }
    }
}

#[test]
fn what_was_kept_may_have_been_pasted_but_must_be_signed() {
    let case = Case::new();
    let (note, mut kept) = (case.checkpoint_at(9), Kept::default());
    for text in [note.replace('\n', "\r\n"), format!("\u{feff}\n{note}\n\n"), note.trim().into()] {
        kept.add(&text, &case.trust).unwrap();
    }
    assert!(kept.checkpoints.len() == 3 && kept.checkpoints.iter().all(|it| it.size == 9));
    assert!(kept.add(&note.replace("\n9\n", "\n8\n"), &case.trust).is_err());
}

#[test]
fn a_trust_file_with_a_misspelt_field_or_no_key_is_unusable() {
    let text = json!(Case::new().trust).to_string();
    assert!(Trust::parse(&format!("\u{feff}{text}\r\n")).is_ok());
    assert!(Trust::parse(&text.replace("\"pins\"", "\"pin\"")).unwrap_err().contains("`pin`"));
    assert!(Trust::parse(&text.replace("Ed25519", "Ed448")).unwrap_err().contains("Ed25519"));
}

#[test]
fn explain_tells_a_purchase_from_its_mandate_to_its_refund() {
    let mut case = Case::new();
    case.set(ALLOWED, "/cart/items/0/title", "Jar\u{1b}[2J");
    let story = |seq| explain(|| Ok(case.bundle.records.as_bytes()), seq).map(|it| it.join("\n"));
    let paid = story(REFUND).unwrap();
    let mut rest = paid.as_str();
    for words in [
        "used a passkey to sign revision 1",
        "At 12:00:03 UTC on 15 January 2027 (record 3), the agent asked The Shop for 1 × Jar [2J, at $4.50",
        "$4.50 was captured",
        "$1.00 went back to the buyer",
        "$43.50 spent or on hold",
    ] {
        rest = rest.split_once(words).unwrap_or_else(|| panic!("{paid}\nlacks {words}")).1;
    }
    assert!(
        story(BLOCKED).unwrap().contains("The gate blocked it. The mandate forbids electronics")
    );
    assert!(story(LAST_DECISION).unwrap().contains("revision 2"));
    assert!((0..NEXT).all(|seq| story(seq).is_ok()));
    assert_eq!(story(NEXT).unwrap_err(), "the bundle has no record 24");
}

/// Old logs must stay replayable. After a release, this failing means that a change to the rules,
/// the readback or a record needs a new version. Before one, `make sample` records it again.
#[test]
fn the_recorded_bundle_still_verifies_and_every_forgery_of_it_fails() {
    for forgery in Forgery::ALL {
        let (bundle, trust) = forgery.sample().read().unwrap();
        let report = verify(bundle.streams(), &trust, &Kept::default(), |_| None);
        assert!(report.ok, "{report}");
        let specimen = Specimen::new(&bundle.records, &trust, [1; 32]).unwrap();
        assert!(specimen.control(|_| None).ok);
        let trial = specimen.try_forgery(*forgery, |_| None).unwrap();
        assert_eq!(trial.unaided.ok, forgery.aid().is_some(), "{forgery:?}");
        assert!(!trial.aided.unwrap_or(trial.unaided).ok, "{forgery:?}");
    }
}

#[test]
fn a_bundle_that_cannot_be_compared_is_neither_valid_nor_called_invalid() {
    let mut case = Case::new();
    case.keep(&case.checkpoint_at(9));
    case.excerpt();
    let report = case.verify();
    assert!(!report.ok && report.inconclusive && report.tally.records == 17, "{report}");
    assert!(report.headline().starts_with("Not compared"), "{report}");

    case.bundle.receipts.clear();
    let report = case.verify();
    assert!(
        !report.inconclusive && report.headline().starts_with("Not valid: receipt"),
        "{report}"
    );
}
