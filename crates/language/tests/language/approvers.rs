//! Sentences that name who approves.

use procura_gate::Approver;
use procura_language::{Compilation, Setting, compile};

fn people() -> Vec<Approver> {
    let names = ["Ada", "Priya Nair", "Tom", "Sam Lee", "Sam Roy", "Me", "Dad", "Nokey"];
    let person = |(place, name): (usize, &str)| Approver {
        name: name.to_owned(),
        keys: Vec::from_iter((name != "Nokey").then(|| place.to_string().repeat(64))),
        is_me: place == 0,
    };
    names.into_iter().enumerate().map(person).collect()
}

fn read(text: &str, people: &[Approver]) -> Compilation {
    compile(text, &Setting { people: people.to_vec(), ..crate::batches::setting() })
}

fn approvers(text: &str, people: &[Approver]) -> String {
    let compiled = read(text, people);
    match compiled.policy {
        Some(policy) => policy.approvers_in_words(people).join("; "),
        None => format!("asks: {:?}", compiled.questions),
    }
}

#[test]
fn known_names_compile() {
    let mut wrong = Vec::new();
    for (words, expected) in [
        ("ask me or Tom above $50", "Above $50.00: you or Tom"),
        ("over $50 ask me or dad", "Above $50.00: you or Dad"),
        ("ask priya first for anything over 500", "Above $500.00: Priya Nair"),
        ("Anything over $500 needs Priya's approval.", "Above $500.00: Priya Nair"),
        ("nothing over $500 without Tom’s OK", "Above $500.00: Tom"),
        ("Tom must approve anything over $200", "Above $200.00: Tom"),
        ("Tom or I must approve orders over $200", "Above $200.00: you or Tom"),
        ("$200 or more needs sign off from Sam Lee", "Above $199.99: Sam Lee"),
        ("always ask Tom", "Every purchase: Tom"),
        ("approvals over $200 go to @tom", "Above $200.00: Tom"),
        ("anything over $200, send it to Priya", "Above $200.00: Priya Nair"),
        ("ask both me and Tom above $100", "Above $100.00: you and Tom"),
        (
            "over $500 Priya, over $1,000 both Priya and Tom",
            "Above $500.00: Priya Nair; Above $1,000.00: Priya Nair and Tom",
        ),
        (
            "ask Tom above $500, ask any two of me, Priya and Tom above $1,000",
            "Above $500.00: Tom; Above $1,000.00: any 2 of you, Priya Nair and Tom",
        ),
        ("ask me above $50, ask Tom above $500", "Above $500.00: Tom"),
        ("ask Tom above $50, ask me above $500", "Above $50.00: Tom; Above $500.00: you"),
        ("up to $500 without asking, over $500 ask Tom", "Above $500.00: Tom"),
        // An account called "Me" captures nothing.
        ("Ask Me above $50", ""),
    ] {
        let found = approvers(&format!("$5,000 a month on office supplies. {words}"), &people());
        if found != expected {
            wrong.push(format!("{words}: {found}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn roles_strangers_and_what_an_approval_cannot_say_are_questions_with_choices_that_compile() {
    let mut wrong = Vec::new();
    for (words, question) in [
        ("over $500 the manager", "Who is “the manager”?"),
        ("ask me or my partner above $50", "Who is “my partner”?"),
        ("over $50 needs Zoe's approval", "Who is “Zoe's”?"),
        ("ask Sam above $50", "several people"),
        ("ask Nokey above $50", "has none"),
        ("over $1,000 two people", "Whom does “two people” mean?"),
        ("ask any 3 of me and Tom above $50", "Whom does"),
        ("ask me or Tom and Priya above $50", "Whom does"),
        ("ask Tom about electronics over $50", "in place of"),
        ("ask Tom above $500 a week", "in place of"),
        ("text Tom above $50", "in place of"),
        ("ask Tom above $50, ask me above $50", "can't both hold"),
        ("ask Tom above $50, ask Priya above $50", "can't both hold"),
    ] {
        let compiled = read(&format!("$5,000 a month. {words}"), &people());
        let settles = |it: &procura_language::Choice| {
            it.text.starts_with("$5,000") && read(&it.text, &people()).policy.is_some()
        };
        if !compiled.questions.concat().contains(question) || !compiled.choices.iter().all(settles)
        {
            wrong.push(format!("{words}: {:?} {:?}", compiled.questions, compiled.choices));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn one_tap_names_a_partner_or_a_manager_and_two_people() {
    let tap = |text, people: &[Approver]| approvers(&read(text, people).choices[0].text, people);
    let (couple, office) = (&people()[..2], &people()[..3]);
    assert_eq!(
        tap("$600 a month, ask me or my partner above $50", couple),
        "Above $50.00: you or Priya Nair"
    );
    assert_eq!(
        tap("$9,000 a quarter, over $500 the manager, over $1,000 two people", office),
        "Above $500.00: Priya Nair; Above $1,000.00: any 2 of you, Priya Nair and Tom"
    );
    // With nobody to name, the only way on is to be asked oneself.
    let alone = read("$600 a month, ask me or my partner above $50", &[]);
    assert_eq!(read(&alone.choices[0].text, &[]).policy.unwrap().ask_above_cents, Some(5000));
}
