//! The regression sentences in `sentences/`, all model-written and model-labelled.
//!
//! A line is `words => label`. The label is `?` for a question, or else the budget followed by
//! each field that is not at its default, as `label` writes them. `?? label` marks a fair reading
//! that the compiler may still ask about. `\n` is a line break.

use std::fs;

use jiff::tz::{TimeZone, offset};
use procura_gate::{Category, Limit, Policy, Seller, Then};
use procura_language::{Setting, compile};

#[test]
fn sentences_compile_to_their_labels() {
    let mut faults = Vec::new();
    for file in crate::batches::files("sentences") {
        let (mut total, mut exact, mut wrong, mut policies, mut compiled) = (0, 0, 0, 0, 0);
        for line in fs::read_to_string(&file).unwrap().lines().filter(|line| !line.is_empty()) {
            let (words, expected) = line.rsplit_once(" => ").unwrap();
            let may_ask = expected.starts_with('?');
            let expected = expected.trim_start_matches("?? ");
            let compilation = compile(&words.replace("\\n", "\n"), &setting());
            let got = compilation.policy.as_ref().map_or("?".to_owned(), label);
            total += 1;
            policies += usize::from(expected != "?");
            if got == expected {
                exact += 1;
                compiled += usize::from(expected != "?");
            } else if got != "?" {
                wrong += 1;
                faults.push(format!("WRONG {line}\n      {got}"));
            } else if !may_ask {
                faults.push(format!("ASKED {words}\n      {}", compilation.questions[0]));
            }
        }
        println!(
            "{}: {exact} of {total} exact ({compiled} of {policies} policies), {wrong} wrong in silence",
            file.file_name().unwrap().display()
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Wednesday 6 January 2027, at ten in the morning.
pub fn setting() -> Setting {
    let sellers = [
        ("ravi-spices", "Ravi's Spices"),
        ("volt-electronics", "Volt Electronics"),
        ("green-grocer", "The Green Grocer"),
        ("page-and-quill", "Page & Quill"),
    ];
    Setting {
        people: Vec::new(),
        currency: None,
        now: "2027-01-06T15:00:00Z".parse().unwrap(),
        zone_name: "America/New_York".to_owned(),
        zone: TimeZone::fixed(offset(-5)),
        sellers: sellers.map(|(slug, name)| Seller { slug: slug.into(), name: name.into() }).into(),
    }
}

pub fn label(policy: &Policy) -> String {
    let defaults = fields(&Policy::new(policy.currency, policy.budget));
    let said = fields(policy).into_iter().filter(|it| it.0.is_empty() || !defaults.contains(it));
    said.fold(policy.currency.to_string(), |label, (name, value)| format!("{label} {name}{value}"))
}

fn fields(policy: &Policy) -> Vec<(&'static str, String)> {
    let sum = |cents| sum(policy, cents);
    let (merchants, schedule) = (&policy.merchants, policy.schedule.clone().unwrap_or_default());
    let pace = policy.velocity.map(|pace| {
        let count = pace.max_purchases.map(|most| format!("{most}x"));
        let caps: Vec<_> = count.into_iter().chain(pace.max_amount_cents.map(sum)).collect();
        format!("{}/{}h", caps.join("+"), pace.window_hours)
    });
    let allowed = kinds(policy.categories.allowed(), policy.goods.allowed());
    let fields = [
        (
            "",
            Some(format!("{}/{}", sum(policy.budget.amount_cents), policy.budget.period.as_ref())),
        ),
        ("max=", Some(sum(policy.per_purchase_max_cents))),
        ("min=", policy.per_purchase_min_cents.map(sum)),
        ("ask=", policy.ask_above_cents.map(sum)),
        ("allow=", Some(allowed)),
        ("deny=", Some(kinds(&policy.categories.deny, &policy.goods.deny))),
        ("from=", merchants.allow.as_deref().map(commas)),
        ("notfrom=", Some(commas(&merchants.deny))),
        ("others=", Some(merchants.otherwise.as_ref().to_owned())),
        ("new=", merchants.ask_when_new.then(|| "ask".to_owned())),
        ("pace=", pace),
        ("count=", policy.max_purchases.map(|most| most.to_string())),
        ("qty=", Some(policy.max_quantity.to_string())),
        ("tol=", Some(policy.price_tolerance_percent.to_string())),
        ("rails=", Some(commas(&policy.rails))),
        ("days=", schedule.days.as_deref().map(commas)),
        ("after=", schedule.from.map(String::from)),
        ("before=", schedule.until.map(String::from)),
        ("start=", policy.starts_at.map(|it| it.clock_time().date().to_string())),
        ("until=", policy.expires_at.map(|it| it.clock_time().date().to_string())),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
    fields
        .chain(policy.limits.iter().map(|it| ("limit=", limit(policy, it))))
        .chain(schedule.except.iter().map(|it| ("away=", format!("{}..{}", it.from, it.until))))
        .chain(policy.preferences.iter().map(|it| ("wish=", format!("{it:?}"))))
        .collect()
}

/// `20/week:toys@shop`, ending in `?` if it asks.
fn limit(policy: &Policy, limit: &Limit) -> String {
    let count = limit.max_purchases.map(|most| format!("{most}x"));
    let most =
        Vec::from_iter(count.into_iter().chain(limit.amount_cents.map(|it| sum(policy, it))));
    let charge = limit.charge.map_or(String::new(), |it| it.as_ref().to_owned());
    let shops = commas(&limit.merchants) + if limit.each_merchant { "*" } else { "" };
    let scopes = [(":", kinds(&limit.categories, &limit.goods) + &charge), ("@", shops)];
    let scope = String::from_iter(
        scopes.iter().filter(|it| !it.1.is_empty()).map(|it| it.0.to_owned() + &it.1),
    );
    let then = if limit.then == Then::Ask { "?" } else { "" };
    format!("{}/{}{scope}{then}", most.join("+"), limit.per.as_ref())
}

/// Categories, with "food" for the three that people call groceries, and then goods in quotes.
fn kinds(categories: &[Category], goods: &[String]) -> String {
    let food = [Category::Groceries, Category::Spices, Category::Beverages];
    let has_food = food.iter().all(|it| categories.contains(it));
    let others = categories
        .iter()
        .filter(|it| !(has_food && food.contains(it)))
        .map(|it| it.as_ref().to_owned());
    let all = has_food.then(|| "food".to_owned()).into_iter().chain(others);
    commas(&Vec::from_iter(all.chain(goods.iter().map(|name| format!("'{name}'")))))
}

fn sum(policy: &Policy, cents: i64) -> String {
    let decimal = policy.money(cents).decimal();
    let (whole, fraction) = decimal.split_once('.').unwrap_or((&decimal, ""));
    format!("{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
}

fn commas<T: AsRef<str>>(names: &[T]) -> String {
    names.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(",")
}
