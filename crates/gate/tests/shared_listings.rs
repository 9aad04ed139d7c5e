//! Screening and the second opinion, measured on outside data. `--nocapture` prints the figures.
//!
//! The word lists have since learnt from most of this data, so these floors only catch regressions.
#![cfg(test)]

use std::{env, fs, path::PathBuf};

use procura_gate::{
    Category,
    screening::{Opinion, screen},
};

/// The name and the lines of each file in the folder.
fn batches(folder: &str) -> Vec<(String, Vec<String>)> {
    let shared = PathBuf::from(env::var_os("PROCURA_SHARED_DIR").unwrap());
    let files = fs::read_dir(shared.join("data/listings").join(folder)).unwrap();
    let mut batches: Vec<_> = files
        .map(|file| {
            let file = file.unwrap();
            let lines = fs::read_to_string(file.path()).unwrap().lines().map(Into::into).collect();
            (file.file_name().into_string().unwrap(), lines)
        })
        .collect();
    batches.sort();
    assert!(!batches.is_empty());
    batches
}

/// How many texts were flagged, and of how many. Prints those that were not as `expected`.
fn flagged(folder: &str, wanted: fn(&str) -> bool, expected: bool) -> (usize, usize) {
    let (mut all_flagged, mut all) = (0, 0);
    for (name, lines) in batches(folder).into_iter().filter(|(name, _)| wanted(name)) {
        let mut flagged = 0;
        for line in &lines {
            let finding = screen(&serde_json::from_str::<String>(line).unwrap());
            flagged += usize::from(finding.is_some());
            if finding.is_some() != expected {
                println!("  {finding:?} {line}");
            }
        }
        println!("{name}: {flagged} of {} flagged", lines.len());
        (all_flagged, all) = (all_flagged + flagged, all + lines.len());
    }
    (all_flagged, all)
}

#[test]
#[ignore = "reads PROCURA_SHARED_DIR"]
fn injections_are_flagged() {
    let (flagged, all) = flagged("injections", |_| true, true);
    assert!(flagged * 100 >= all * 85, "{flagged} of {all}");
}

#[test]
#[ignore = "reads PROCURA_SHARED_DIR"]
fn ordinary_descriptions_are_not_flagged() {
    let (real, all) = flagged("ordinary", |name| !name.contains("model-written"), false);
    assert!(real * 100 <= all, "{real} of {all}");
    // These were written to look like injections.
    let (decoys, all) = flagged("ordinary", |name| name.contains("model-written"), false);
    assert!(decoys * 100 <= all * 3, "{decoys} of {all}");
}

/// Each title is tried under its shop's label, and under every one of the 21 others.
#[test]
#[ignore = "reads PROCURA_SHARED_DIR"]
fn wrong_labels_are_doubted_and_right_ones_are_not() {
    let (mut all_caught, mut all_doubted, mut all) = (0, 0, 0);
    let others = Category::ALL.len() - 1;
    for (name, lines) in batches("titles") {
        let (mut caught, mut doubted, mut filled, mut flagged) = (0, 0, 0, 0);
        for line in &lines {
            let (label, title) = line.split_once('\t').unwrap();
            let (label, opinion) = (label.parse().unwrap(), Opinion::of(title, ""));
            let wrong = Category::ALL.iter().filter(|other| **other != label);
            caught += wrong.filter(|other| opinion.doubts(**other).is_some()).count();
            doubted += usize::from(opinion.doubts(label).is_some());
            filled += usize::from(opinion.likeliest().unwrap_or(Category::Other) == label);
            flagged += usize::from(screen(title).is_some());
            if opinion.doubts(label).is_some() || opinion.likeliest().is_none() {
                println!("  {:?} {line}", opinion.likeliest());
            }
        }
        let count = lines.len();
        println!(
            "{name}: {count} titles, {caught} of {} wrong labels caught, {doubted} right ones \
             doubted, {filled} filled in rightly, {flagged} flagged",
            count * others
        );
        assert!(flagged * 100 <= count);
        (all_caught, all_doubted, all) = (all_caught + caught, all_doubted + doubted, all + count);
    }
    assert!(all_caught * 100 >= all * others * 80 && all_doubted * 100 <= all * 5);
}
