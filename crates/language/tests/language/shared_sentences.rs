//! The sample sentences that came with the requirements, which are kept outside the project.

use std::{env, path::Path};

use procura_gate::{Category, Policy};
use procura_language::compile;
use serde_json::Value;

use crate::{
    batches::{cases, setting},
    meaning::meaning,
    sentences::label,
};

/// What each of the everyday sentences compiles to, in order. Their file gives meanings in prose.
const EVERYDAY: &str = include_str!("everyday_labels.txt");

fn shared(file: &str) -> Vec<Value> {
    let shared =
        env::var("PROCURA_SHARED_DIR").expect("PROCURA_SHARED_DIR names the shared folder");
    cases(&Path::new(&shared).join("data").join(file))
}

#[test]
#[ignore = "needs ../shared"]
fn shared_sentences_compile_to_version_1s_labels_or_more_exactly() {
    let cases = shared("mandate-sentences.jsonl");
    assert_ne!(cases.len(), 0);
    for case in cases {
        let got = compile(case["text"].as_str().unwrap(), &setting()).policy;
        let meant: Option<Policy> = serde_json::from_value(case["policy"].clone()).unwrap();
        assert_eq!(got.is_some(), meant.is_some(), "{case}");
        let Some((got, mut meant)) = got.zip(meant) else { continue };
        meant.quantity_above_cents = got.quantity_above_cents;
        if let Some(allow) =
            meant.categories.allow.as_mut().filter(|it| it.contains(&Category::Groceries))
        {
            allow.extend([Category::Spices, Category::Beverages]);
        }
        if let Some(goods) = &got.goods.allow {
            let named = procura_language::categories_named(&goods.join(", "));
            assert_eq!(Some(named), meant.categories.allow.take(), "{case}");
            meant.goods.allow = Some(goods.clone());
        }
        if let Some(pace) = meant.velocity.take() {
            assert_eq!(got.limits[0].max_purchases, pace.max_purchases, "{case}");
            meant.limits.clone_from(&got.limits);
        }
        assert_eq!(meaning(&got), meaning(&meant), "{case}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_everyday_sentences_compile_or_ask() {
    let policies = shared("everyday-sentences.jsonl").into_iter().map(|case| {
        compile(case["text"].as_str().unwrap(), &setting())
            .policy
            .as_ref()
            .map_or("?".to_owned(), label)
    });
    assert_eq!(Vec::from_iter(policies), Vec::from_iter(EVERYDAY.lines()));
}
