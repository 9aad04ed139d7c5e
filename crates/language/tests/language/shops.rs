//! A seller chooses its own name, which must gain it no allowance and lift no ban.

use procura_gate::Seller;
use procura_language::{Compilation, Setting, compile};

fn run(text: &str, sellers: &[(&str, &str)]) -> Compilation {
    let sellers =
        sellers.iter().map(|&(slug, name)| Seller { slug: slug.into(), name: name.into() });
    compile(text, &Setting { sellers: sellers.collect(), ..crate::batches::setting() })
}

#[test]
fn a_seller_is_allowed_by_slug_and_read_back_by_name() {
    let got = run("$50 a week, only from staples", &[("staples-0908adf4", "Staples")]);
    assert_eq!(got.policy.unwrap().merchants.allow.unwrap(), ["staples-0908adf4"]);
    assert!(got.readback.unwrap().contains("only from “Staples”"));
}

#[test]
fn a_shop_that_no_seller_is_can_be_banned_and_is_allowed_with_a_warning() {
    let got = run("$50 a week, only from Corner Deli, never from Trader Joe's", &[]);
    assert_eq!(got.policy.unwrap().merchants.deny, ["trader-joes"]);
    assert!(got.readback.unwrap().contains("never buy from “Trader Joe's”"));
    assert!(
        got.assumptions.iter().any(|it| it.starts_with("No shop here is called “Corner Deli”"))
    );
}

#[test]
fn a_first_word_a_lookalike_or_a_namesake_is_a_question() {
    for (shop, sellers) in [
        ("Ravi's", &[("ravis-1a2b3c4d", "Ravi's Outlet")][..]),
        ("Amazon", &[("amazon-1a2b3c4d", "Ámazon")]),
        ("Amazon", &[("ama-zon-1a2b3c4d", "Ama Zon")]),
        ("Tesco", &[("tesco-1a2b3c4d", "Tesco"), ("tesco-99999999", "Tesco")]),
    ] {
        let got = run(&format!("$50 a week, only from {shop}"), sellers);
        assert_eq!(got.questions, [format!("Which shop is “{shop}”?")]);
        assert_eq!(got.choices.len(), sellers.len());
        for (choice, (slug, _)) in got.choices.iter().zip(sellers) {
            assert_eq!(
                run(&choice.text, sellers).policy.unwrap().merchants.allow.unwrap(),
                [*slug]
            );
        }
    }
}

#[test]
fn a_ban_follows_the_words_and_not_a_seller_that_resembles_them() {
    for seller in [("zorp-deals-1a2b3c4d", "Zorp Deals"), ("zo-rp-1a2b3c4d", "Zo Rp")] {
        let merchants = run("$50 a week, never from Zorp", &[seller]).policy.unwrap().merchants;
        assert_eq!(merchants.deny, ["zorp", seller.0]);
    }
}

#[test]
fn a_name_made_of_rules_or_goods_captures_nothing() {
    let text = "$50 a week on Coffee. No Toys. Ask Me First. Weekdays Only. Free Delivery Only";
    let names = [
        "Coffee",
        "No Toys",
        "Ask Me First",
        "Weekdays Only",
        "Weekdays",
        "Free Delivery",
        "A Week",
    ];
    let sellers = names.map(|name| ("shop-1a2b3c4d", name));
    assert!(run(text, &[]).policy.is_some());
    assert_eq!(run(text, &sellers).policy, run(text, &[]).policy);
}

#[test]
fn a_known_currency_settles_a_bare_number_or_a_sign_and_overrules_nothing() {
    let setting = Setting { currency: "CAD".parse().ok(), ..crate::batches::setting() };
    for (text, code) in [
        ("$10 a week", "CAD"),
        ("10 a week", "CAD"),
        ("USD 10 a week", "USD"),
        ("€10 a week", "EUR"),
    ] {
        assert_eq!(compile(text, &setting).policy.unwrap().currency.code(), code, "{text}");
    }
}
