//! No question is a dead end: each has choices, and each choice compiles.

use std::{
    fs,
    sync::LazyLock,
    time::{Duration, Instant},
};

use procura_language::{Choice, Compilation, MAX_TEXT_CHARS, Setting, compile};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::{
    batches::{cases, files, setting},
    properties::word_salad,
};

static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let labelled = files("batches").into_iter().flat_map(|file| cases(&file));
    let mut texts = Vec::from_iter(labelled.map(|case| case["text"].as_str().unwrap().to_owned()));
    for file in files("sentences") {
        let lines = fs::read_to_string(file).unwrap();
        let words = lines.lines().filter_map(|line| line.rsplit_once(" => "));
        texts.extend(words.map(|(words, _)| words.replace("\\n", "\n")));
    }
    texts
});

/// Compiles a text, and checks its marks and choices.
fn checked(text: &str, setting: &Setting) -> Compilation {
    let compilation = compile(text, setting);
    let Compilation { questions, choices, marks, .. } = &compilation;
    assert_eq!(compilation.policy.is_some(), questions.is_empty(), "{text:?}");
    assert!(choices.len() <= 3 && choices.is_empty() == questions.is_empty(), "{text:?}");
    assert!(
        marks.iter().all(|mark| text.get(mark.clone()).is_some_and(|it| !it.is_empty())),
        "{text:?}"
    );
    assert!(marks.windows(2).all(|pair| pair[0].end < pair[1].start), "{text:?}");
    for Choice { label, text: reworded } in choices {
        assert!(!label.is_empty() && reworded.chars().count() <= MAX_TEXT_CHARS, "{text:?}");
        assert_eq!(compile(reworded, setting).questions, [""; 0], "{text:?} as {reworded:?}");
    }
    compilation
}

#[test]
fn every_sentence_has_a_way_forward_that_keeps_some_of_its_words() {
    let starts_again = |text: &&String| {
        let choices = checked(text, &crate::sentences::setting()).choices;
        choices.iter().any(|choice| choice.label.contains("start again"))
    };
    let lost = Vec::from_iter(TEXTS.iter().filter(starts_again));
    assert!(lost.is_empty(), "{lost:#?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn garbage_has_a_way_forward(text in prop_oneof![".{0,120}", word_salad()]) {
        checked(&text, &setting());
    }

    #[test]
    fn spliced_sentences_have_a_way_forward(picks: [Index; 2], cuts: [Index; 2]) {
        let [head, tail] = picks.map(|pick| Vec::from_iter(pick.get(&TEXTS).chars()));
        let (head, tail) = (&head[..cuts[0].index(head.len())], &tail[cuts[1].index(tail.len())..]);
        checked(&String::from_iter(head.iter().chain(tail)), &setting());
    }

    #[test]
    fn shuffled_words_have_a_way_forward(pick: Index, swaps: [(Index, Index); 2]) {
        let mut words = Vec::from_iter(pick.get(&TEXTS).split(' '));
        let count = words.len();
        swaps.iter().for_each(|(one, other)| words.swap(one.index(count), other.index(count)));
        checked(&words.join(" "), &setting());
    }
}

#[test]
fn the_longest_texts_finish_quickly() {
    let pieces = [
        "tea, ",
        "no tea or ",
        "the ",
        "$1 ",
        "one ",
        "(",
        "A-",
        "only from Ab ",
        "a dog\n",
        "zq ",
        "tea $1 a day ",
        "max ",
        "ask me over $1 or ",
        "Mon, ",
        "I am and ",
        "abcdefghi ",
        "Ab, ",
        "Preference: \"a\" ",
        "$5 a day on zq, organic only. ",
        "tea ",
        "a.",
        "$1 a day each, tea and ",
    ];
    let repeated = pieces.map(|piece| piece.repeat(MAX_TEXT_CHARS / piece.len()));
    let prose = TEXTS.concat();
    let prose = [MAX_TEXT_CHARS, 20 * MAX_TEXT_CHARS]
        .map(|most| String::from_iter(prose.chars().take(most)));
    for text in repeated.iter().chain(&prose) {
        let start = Instant::now();
        compile(text, &setting());
        let time = start.elapsed();
        println!("{time:>10.1?} {:?}", String::from_iter(text.chars().take(30)));
        // Far above the usual time, so that a busy machine passes and a blow-up does not.
        assert!(time < Duration::from_secs(5), "{time:?} for {text:?}");
        checked(text, &setting());
    }
}

#[test]
fn a_wish_that_cannot_be_enforced_can_be_kept() {
    let text = "$100 a month, organic only, no nuts";
    let Compilation { choices, marks, .. } = checked(text, &setting());
    assert_eq!(
        Vec::from_iter(marks.into_iter().map(|mark| text.get(mark).unwrap())),
        ["organic only"]
    );
    assert_eq!(choices[0].label, "Keep “organic only” as a wish that nothing enforces");
    assert_eq!(choices[0].text, "$100 a month, no nuts. Preference: \"organic only\"");
    let policy = compile(&choices[0].text, &setting()).policy.unwrap();
    assert_eq!(
        (policy.preferences, policy.goods.deny),
        (vec!["organic only".into()], vec!["nuts".into()])
    );
}

#[test]
fn one_choice_settles_every_question_and_says_so() {
    let choices = checked("75 for groceries, over 40 needs my OK or Sam's", &setting()).choices;
    assert_eq!(choices[0].text, "75 USD a month for groceries, over 40 ask me");
    assert_eq!(
        choices[0].label,
        "Make it “75 USD”; ask only me, in place of “needs my OK or Sam's”; make it “75 USD a month”"
    );
}

#[test]
fn an_unknown_approver_is_a_question_of_its_own() {
    for rule in ["over $500 the manager", "above $50 needs my OK or Sam's", "ask my wife over $40"]
    {
        let got = checked(&format!("$900 a month, {rule}"), &setting());
        assert!(got.questions[0].contains("An approver must be you"), "{rule}");
        assert!(
            compile(&got.choices[0].text, &setting()).policy.unwrap().ask_above_cents > Some(0)
        );
    }
}

#[test]
fn dropping_one_word_of_a_ban_keeps_the_others_banned() {
    for text in
        ["$50 a week, no junk, toys or books", "$50 a week, no toys, healthy snacks or books"]
    {
        for choice in checked(text, &setting()).choices {
            let policy = compile(&choice.text, &setting()).policy.unwrap();
            assert_eq!(
                (policy.categories.deny.len(), policy.lists_allowed_goods()),
                (2, false),
                "{choice:?}"
            );
        }
    }
}
