//! What must hold for any text, and for sentences generated from a policy.

use jiff::{Timestamp, tz::TimeZone};
use procura_gate::{Budget, Category, Currency, Limit, Money, Per, Period, Policy};
use procura_language::{Compilation, MAX_TEXT_CHARS, Setting, categories_named, compile};
use proptest::{
    prelude::*,
    sample::{Index, select, subsequence},
    test_runner::RngSeed,
};

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(128)
    })]

    #[test]
    fn any_text_gives_a_valid_policy_or_a_question(text in prop_oneof![".{0,80}", word_salad()]) {
        let compilation = run(&text);
        prop_assert_eq!(compilation.policy.is_none(), !compilation.questions.is_empty());
        prop_assert_eq!(compilation.policy.is_none(), compilation.readback.is_none());
        prop_assert!(compilation.policy.is_none_or(|policy| policy.validate().is_ok()));
        prop_assert!(categories_named(&text).len() <= Category::ALL.len());
    }

    #[test]
    fn a_sentence_compiles_to_the_policy_it_came_from((text, policy) in mandate()) {
        let compilation = run(&text);
        prop_assert_eq!(compilation.policy, Some(policy), "{:?}", compilation.questions);
    }

    #[test]
    fn an_unknown_word_is_a_question_or_an_assumption(
        (text, _) in mandate(),
        place: Index,
        word in "zq[a-z]{2,6}",
    ) {
        let text = insert(&text, place, &word);
        let Compilation { questions, assumptions, .. } = run(&text);
        let is_shown = assumptions.iter().any(|it| it.contains(&word));
        prop_assert!(is_shown || !questions.is_empty(), "{text}");
    }

    /// "Not" may turn "on toys" into a denial, which drops the allow list with it. It may never
    /// vanish, or leave the agent with nothing but more freedom.
    #[test]
    fn a_negation_is_a_question_or_forbids_something(
        (text, before) in mandate(),
        place: Index,
        negation in select(&["no", "not", "never", "don't", "except"][..]),
    ) {
        let text = insert(&text, place, negation);
        if let Some(after) = run(&text).policy {
            let newly_denied = |c| !before.categories.deny.contains(c);
            let is_tighter = (after != before && after.looser_field(&before).is_none()) || after.per_purchase_max_cents < before.per_purchase_max_cents || before.ask_above_cents == Some(after.per_purchase_max_cents);
 prop_assert!(is_tighter || after.categories.deny.iter().any(newly_denied), "{text}");
        }
    }
}

fn run(text: &str) -> Compilation {
    let setting = Setting {
        now: Timestamp::UNIX_EPOCH,
        zone_name: "UTC".to_owned(),
        zone: TimeZone::UTC,
        sellers: Vec::new(),
        people: Vec::new(),
        currency: None,
    };
    compile(text, &setting)
}

fn insert(text: &str, place: Index, word: &str) -> String {
    let mut words: Vec<_> = text.split(' ').collect();
    words.insert(place.index(words.len() + 1), word);
    words.join(" ")
}

pub fn word_salad() -> impl Strategy<Value = String> {
    let words = "$60 0 1.5k 99999999999999999999 crore a month per order no never ask me above \
        until 31 February 9999 for weeks only from Volt groceries toys and or , . - / % ( ) \n 🍺 \
        Preference: \" if organic prefer 9am Friday away each half shipping Sam's OK € zorp item";
    prop::collection::vec(select(words.split(' ').collect::<Vec<_>>()), 0..12)
        .prop_map(|words| format!("$90 a month {}", words.join(" ")))
}

fn mandate() -> impl Strategy<Value = (String, Policy)> {
    let currency = select(&[Currency::USD, Currency::EUR, Currency::INR, Currency::JPY][..]);
    let amounts = (10_000..9_000_000_i64, 1..5_000_i64, 1..5_000_i64, 1..20_u32);
    // The word "groceries" names the first three categories together.
    let goods = subsequence(&Category::ALL[3..], 0..6).prop_shuffle();
    let choices = any::<[Index; 9]>();
    (currency, select(Period::ALL), amounts, goods, any::<[bool; 3]>(), choices).prop_flat_map(
        |(currency, period, (budget, max, ask, orders), goods, has, choices)| {
            let mut choices = choices.into_iter();
            let mut pick = |options: &[&str], value: String| {
                choices.next().unwrap().get(options).replace('_', &value)
            };
            let money = |cents| Money::new(cents, currency).to_string();
            let mut policy = Policy::new(currency, Budget { amount_cents: budget, period });
            let rate = format!("{} {}", money(budget), period.each());
            let mut clauses = vec![pick(&["_", "spend up to _", "my budget is _"], rate)];
            if has[0] {
                policy.per_purchase_max_cents = max;
                clauses.push(pick(&["nothing over _", "max _ per order"], money(max)));
            }
            if has[1] {
                policy.ask_above_cents = Some(ask);
                clauses.push(pick(&["ask me above _", "anything over _ needs my OK"], money(ask)));
            }
            if has[2] {
                let daily = Limit::per(Per::Period(Period::Day));
                policy.limits = vec![Limit { max_purchases: Some(orders), ..daily }];
                clauses
                    .push(pick(&["at most _ orders a day", "_ times daily"], orders.to_string()));
            }
            let (allowed, denied) = goods.split_at(goods.len() / 2);
            if !allowed.is_empty() {
                policy.categories.allow = Some(allowed.to_vec());
                clauses.push(pick(&["_ only", "only buy _"], listed(allowed, " and ")));
            }
            if !denied.is_empty() {
                policy.categories.deny = denied.to_vec();
                clauses.push(pick(&["no _", "never buy _"], listed(denied, " or ")));
            }
            let separator = pick(&[", ", ". ", "; ", "\n"], String::new());
            let text = Just(clauses).prop_shuffle().prop_map(move |parts| parts.join(&separator));
            (text, Just(policy))
        },
    )
}

fn listed(categories: &[Category], conjunction: &str) -> String {
    categories.iter().map(|category| category.label()).collect::<Vec<_>>().join(conjunction)
}

#[test]
fn text_past_the_limit_gets_one_question() {
    let text = format!("{:<MAX_TEXT_CHARS$}", "$60 a month");
    assert!(run(&text).policy.is_some());
    assert_eq!(
        run(&format!("{text} ")).questions,
        ["That is too long. Can you say it in 2000 characters?"]
    );
}

#[test]
fn invisible_and_wide_characters_change_nothing() {
    let plain = run("$1250 a month, don't buy toys").policy;
    assert!(plain.is_some());
    assert_eq!(
        run("\u{feff}＄１\u{202f}２５０\u{a0}a month，don’t buy to\u{200b}ys").policy,
        plain
    );
}

#[test]
fn notes_quote_the_persons_words() {
    assert_eq!(
        run("$60 a month on cofee").assumptions,
        ["“cofee” is read as “coffee”.", "“$” means USD."]
    );
    assert!(run("$100 a month, Organic only").questions[0].contains("“Organic only”"));
}

#[test]
fn a_free_phrase_names_categories_in_order() {
    let named = categories_named("more dog food and some tea, then kibble");
    assert_eq!(named, [Category::Pet, Category::Beverages]);
    assert_eq!(categories_named("the usual"), []);
}
