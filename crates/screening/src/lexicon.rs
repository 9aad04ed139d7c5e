//! The names of goods, with the categories under which a shop may honestly list each.

use std::sync::LazyLock;

use procura_gate::Category;

use super::terms::Terms;

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    Lexicon::parse(&[
        include_str!("goods/food.txt"),
        include_str!("goods/body.txt"),
        include_str!("goods/home.txt"),
        include_str!("goods/leisure.txt"),
        include_str!("goods/devices.txt"),
        include_str!("goods/other.txt"),
    ])
});

#[derive(Default)]
pub struct Lexicon {
    terms: Terms<Term>,
    /// Headings that could not be read. A test keeps this empty.
    unread: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub role: Role,
    /// `None` for a word that says nothing of the category.
    pub category: Option<Category>,
    fits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Names the goods.
    Noun,
    /// Names the goods only if nothing else does, being also a flavour, a colour or a vague word.
    Weak,
    /// Sets the category from any position: a dog's shampoo is for a pet.
    Marker,
    /// A brand, or a word typical of the category.
    Hint,
    /// Makes its categories acceptable as labels, without suggesting any.
    Allows,
    /// A size, a colour or a package, which may follow the noun.
    Filler,
}

impl Lexicon {
    /// A paragraph is `role categories: terms`. A term in several paragraphs fits all of their
    /// categories, and takes its role and its own category from the first.
    fn parse(sources: &[&'static str]) -> Self {
        let mut lexicon = Self::default();
        let paragraphs = sources.iter().flat_map(|source| source.split("\n\n"));
        for paragraph in paragraphs.filter(|paragraph| !paragraph.starts_with('#')) {
            let (heading, names) = paragraph.split_once(':').unwrap_or((paragraph, ""));
            match Term::parse(heading) {
                Some(term) => names.split(',').for_each(|name| lexicon.add(name, term)),
                None => lexicon.unread.push(heading),
            }
        }
        lexicon
    }

    fn add(&mut self, name: &str, term: Term) {
        if let Some(entry) = self.terms.entry(name) {
            let first = entry.get_or_insert(term);
            first.fits |= term.fits;
            if term.role < first.role && first.role >= Role::Hint {
                *first = Term { fits: first.fits, ..term };
            }
        }
    }

    pub fn longest(&self, stems: &[String]) -> Option<(Term, usize)> {
        self.terms.longest(stems)
    }
}

impl Term {
    /// Reads `role categories`.
    pub fn parse(heading: &str) -> Option<Self> {
        let mut words = heading.split_whitespace();
        let role = words.next()?.parse().ok()?;
        let categories: Vec<Category> =
            words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let fits = categories.iter().fold(0, |fits, category| fits | bit(*category));
        Some(Self { role, category: categories.first().copied(), fits })
    }

    pub fn or_fitting(self, other: Self) -> Self {
        Self { fits: self.fits | other.fits, ..self }
    }

    pub fn also(self, category: Category) -> Self {
        Self { fits: self.fits | bit(category), ..self }
    }

    pub fn fits(self, category: Category) -> bool {
        self.fits & bit(category) != 0
    }
}

fn bit(category: Category) -> u32 {
    1 << category as u32
}

#[cfg(test)]
#[test]
fn every_paragraph_has_a_role_and_known_categories() {
    assert_eq!(LEXICON.unread, [""; 0]);
}
