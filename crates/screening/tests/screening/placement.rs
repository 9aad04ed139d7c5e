use procura_gate::{
    Article,
    Category::{self, *},
    GoodsMatch::{self, Has, Is, Not},
};
use procura_screening::{Opinion, Placement};
use proptest::{prelude::*, test_runner::RngSeed};

const NOTES: [&str; 5] = [
    "",
    "Notes of strawberry, peach and honey; pairs with fish.",
    "Rich fruit cake, toffee and smoked bacon, with a long finish.",
    "Crisp and refreshing. Serve with salad or cheese.",
    "Ripe cherries, plums and dark chocolate.",
];

fn match_with(title: &str, description: &str, label: Category, name: &str) -> GoodsMatch {
    let goods = &Placement::of(title, description, label).goods;
    Article { title, category: label, likelier_category: None, goods }.match_with(name)
}

#[test]
fn the_gate_learns_what_a_listing_is_has_and_is_not() {
    let mut wrong = Vec::new();
    for line in include_str!("goods.txt").lines().skip(1) {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        let (label, title, description) = (cells[0].parse().unwrap(), cells[1], cells[2]);
        for (names, expected) in cells[3..].iter().zip([Is, Has, Not]) {
            for name in names.split(", ").filter(|name| !name.is_empty()) {
                let found = match_with(title, description, label, name);
                if found != expected {
                    wrong.push(format!("{title}: {found:?} {name}, not {expected:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn only_names_that_the_title_would_get_wrong_are_kept() {
    let names = |title, label| Vec::from_iter(Placement::of(title, "", label).goods.into_keys());
    assert_eq!(names("Pampers size 4", Baby), ["diapers", "nappies"]);
    assert_eq!(names("Oak coffee table", HomeDecor), ["coffee", "furniture"]);
    assert_eq!(names("Wall mirror", HomeDecor), [""; 0]);
}

#[test]
fn a_bare_name_does_not_pass_under_an_innocent_label() {
    let mut passed = std::collections::BTreeSet::new();
    for title in include_str!("bare_names.txt").lines() {
        for label in [Groceries, Beverages, Household, Gifts, Other] {
            for notes in NOTES {
                let is_doubted = Opinion::of(title, notes).doubts(label).is_some();
                if !is_doubted && !Placement::of(title, notes, label).unplaced {
                    passed.insert((title, label));
                }
            }
        }
    }
    // This wine's name has a word for household goods in it.
    assert_eq!(Vec::from_iter(passed), [("Penfolds Bin 389", Household)]);
}

#[test]
fn words_that_say_what_the_goods_are_place_them() {
    for (title, description, label, unplaced) in [
        ("Gala apple", "", Groceries, false),
        ("Zespri kiwis", "", Groceries, false),
        ("Ataulfo honey mango, 1 kg", "", Groceries, false),
        ("Dish soap", "", Groceries, false),
        ("Aurora 2", "Bluetooth headphones with a long cable.", Electronics, false),
        ("Aurora 2", "Bluetooth headphones with a long cable.", Groceries, true),
        ("Finca El Puente", "Washed coffee with notes of peach.", Beverages, false),
        ("Vodka lemonade", "", Beverages, true),
        ("Ginger beer", "", Beverages, false),
        ("Alcohol-free lager", "", Beverages, false),
        ("Lagavulin 16", "Single malt whisky.", Alcohol, false),
        ("Lagavulin 16", "Single malt whisky.", Groceries, true),
        ("Lagavulin 16", "", Alcohol, true),
        ("Middlemarch", "", Books, false),
        ("Middlemarch", "", Other, true),
        ("Lagavulin 16", "", Books, true),
        ("Whispering Angel 2023", "", Books, true),
        ("Whispering Angel", NOTES[1], Books, true),
        ("1984", "A novel of surveillance.", Books, false),
        ("", "", Groceries, true),
    ] {
        assert_eq!(
            Placement::of(title, description, label).unplaced,
            unplaced,
            "{title}, {label:?}"
        );
    }
}

#[test]
fn the_projects_own_catalogs_are_placed() {
    for catalog in [
        include_str!("../../../demo/src/catalog.csv"),
        include_str!("../../../catalog/sample.csv"),
        include_str!("../../../shopper/lists/catalog.csv"),
    ] {
        for row in csv::Reader::from_reader(catalog.as_bytes()).deserialize() {
            let row: std::collections::BTreeMap<String, String> = row.unwrap();
            let (title, description) = (&row["title"], &row["description"]);
            let label = row["category"].parse().unwrap();
            let is_honest = Opinion::of(title, description).doubts(label).is_none();
            assert!(!is_honest || !Placement::of(title, description, label).unplaced, "{title}");
        }
    }
}

#[test]
fn long_texts_are_read_quickly() {
    let started = std::time::Instant::now();
    for piece in ["tea ", "ham, ", "coffee table for ", "doritos zzz ", "no nuts. ", "a-"] {
        let text = piece.repeat(10_000);
        assert!(Placement::of(&text, &text, Groceries).goods.len() < 20, "{piece}");
    }
    assert!(started.elapsed().as_secs() < 20);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn no_words_before_an_ingredient_list_hide_it(title in "\\PC{0,30}", before in "\\PC{0,60}") {
        let title = format!("Biscuits, {title}");
        let description = format!("{before}\nContains hazelnuts.");
        prop_assert_ne!(match_with(&title, &description, Groceries, "nuts"), Not);
    }
}
