//! The golden log of 0.1.0 verifies, and holds all that its lists say. The lists are checked
//! against raw JSON, so they do not change with our types.

use std::{collections::BTreeSet, fs, path::Path};

use jiff::tz::{Offset, TimeZone};
use procura_proof::{
    Base64Url,
    audit::verify,
    bundle::{Bundle, FILES},
    canonical_json,
    mandate::read_unverified,
    record::{Event, Record},
    trust::{Kept, Trust},
};
use serde_json::{Value, json};

fn read(name: &str) -> Option<String> {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/0.1.0").join(name))
        .ok()
}

fn records(bundle: &str) -> Vec<Value> {
    let lines = read(&format!("{bundle}/records.jsonl")).unwrap();
    lines.lines().map(|line| line.parse().unwrap()).collect()
}

fn table(name: &str) -> Vec<Vec<String>> {
    let text = read(name).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split(" | ").map(str::to_owned).collect()).collect()
}

pub fn india(name: &str) -> Option<TimeZone> {
    (name == "Asia/Kolkata").then(|| TimeZone::fixed(Offset::from_seconds(19_800).unwrap()))
}

#[test]
fn each_bundle_verifies_whole() {
    for name in ["served", "mandate", "written"] {
        let mut bundle = Bundle::default();
        for file in FILES {
            *bundle.file(file).unwrap() = read(&format!("{name}/{file}")).unwrap_or_default();
        }
        let trust = Trust::parse(&read(&format!("{name}.trust.json")).unwrap()).unwrap();
        let report = verify(bundle.streams(), &trust, &Kept::default(), india);
        assert!(report.ok, "{name}: {report}");
        assert_eq!(report.tally.records, records(name).len() as u64, "{name}");
        assert_eq!(report.tally.unchecked_periods, 0, "{name}");
    }
}

#[test]
fn our_types_lose_nothing_of_a_record_or_a_mandate() {
    for bundle in ["served", "written"] {
        for line in read(&format!("{bundle}/records.jsonl")).unwrap().lines() {
            let record: Record = serde_json::from_str(line).unwrap();
            assert_eq!(canonical_json(&record).unwrap(), line);
            if let Event::Mandate { jws, .. } = &record.event {
                assert_eq!(json!(read_unverified(jws).unwrap()), crate::case::payload(jws));
            }
        }
    }
}

pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| {
        (1..=text.len()).filter_map(|at| text.get(at..)).any(|it| fits(rest, it))
    })
}

#[test]
fn every_branch_of_every_rule_is_reached_and_no_outcome_is_unlisted() {
    let branches = Vec::from_iter(table("branches.txt").iter().map(|cells| cells.join(" | ")));
    let mut unreached = BTreeSet::from_iter(&branches);
    for bundle in ["served", "written"] {
        for outcome in records(bundle).iter().filter_map(|it| it["outcomes"].as_array()).flatten() {
            let cells = ["rule", "result", "detail", "remedy"].map(|name| outcome[name].as_str());
            let text = Vec::from_iter(cells.into_iter().flatten()).join(" | ");
            let branch = branches.iter().find(|it| fits(it.trim_start_matches("written "), &text));
            let branch = branch.unwrap_or_else(|| panic!("no branch is listed for: {text}"));
            if branch.starts_with("written ") == (bundle == "written") {
                unreached.remove(branch);
            }
        }
    }
    assert!(unreached.is_empty(), "{unreached:#?}");
}

/// What `path` leads to, through lists and into encoded JSON.
fn values_at(json: &Value, path: &[&str]) -> Vec<String> {
    match (json, path) {
        (Value::String(text), []) => vec![text.clone()],
        (_, []) => vec![json.to_string()],
        (Value::Array(items), ["*", rest @ ..]) => {
            items.iter().flat_map(|item| values_at(item, rest)).collect()
        }
        (Value::String(token), _) => {
            let claims: Base64Url = token.split('.').nth(1).unwrap_or(token).parse().unwrap();
            values_at(&serde_json::from_slice(&claims.0).unwrap(), path)
        }
        (_, [name, rest @ ..]) => values_at(&json[name], rest),
    }
}

#[test]
fn every_kind_of_record_is_there_with_every_value() {
    let records = records("served");
    for cells in table("values.txt") {
        let [kind, pointer, expected] = &cells[..] else { panic!("{cells:?}") };
        let path = Vec::from_iter(pointer.split('/').skip(1));
        let chosen = records.iter().filter(|it| fits(kind, it["kind"].as_str().unwrap()));
        let found = BTreeSet::from_iter(chosen.flat_map(|record| values_at(record, &path)));
        assert_eq!(Vec::from_iter(found).join(" "), *expected, "{kind} {pointer}");
    }
}

#[test]
fn a_passkey_approves_on_each_rail() {
    let records = records("served");
    let signed = records.iter().filter(|it| it["kind"] == "approval" && !it["assertion"].is_null());
    let ways = BTreeSet::from_iter(signed.map(|approval| {
        let decision = records.iter().find(|it| it["purchaseId"] == approval["purchaseId"]);
        [&decision.unwrap()["facts"]["rail"], &approval["payWith"]].map(|it| it.as_str().unwrap())
    }));
    assert_eq!(
        Vec::from_iter(ways),
        [
            ["paypal", "processor_page"],
            ["paypal", "saved_wallet"],
            ["razorpay", "processor_page"],
            ["x402", "saved_wallet"],
        ]
    );
}
