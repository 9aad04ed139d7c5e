//! The kinds of goods that people name in a mandate, and how they are related.
//!
//! `kinds/food.txt` explains the form of the files.

use std::sync::LazyLock;

use crate::{
    lexicon::Term,
    terms::{Terms, stems},
};

pub static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    Kinds::parse(&[
        include_str!("kinds/food.txt"),
        include_str!("kinds/drink.txt"),
        include_str!("kinds/body.txt"),
        include_str!("kinds/home.txt"),
        include_str!("kinds/leisure.txt"),
        include_str!("kinds/unnamed.txt"),
    ])
});

#[derive(Default)]
pub struct Kinds {
    all: Vec<Kind>,
    terms: Terms<Entry>,
    /// Each kind that two others make together, as dog and pet food make dog food.
    pub pairs: Vec<(KindId, [KindId; 2])>,
    /// What could not be read, or is listed twice. A test keeps this empty.
    faults: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindId(usize);

#[derive(Default)]
pub struct Kind {
    pub names: Vec<String>,
    pub parents: Vec<KindId>,
    pub contains: Vec<KindId>,
    pub lacks: Vec<KindId>,
    traits: Vec<Trait>,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Trait {
    /// After a brand or a snack, it names a flavour: "Pringles Sour Cream".
    Flavour,
    /// Goods that contain one of these do not count as it: a sauce with apples is not produce.
    Whole,
    /// Dishes are named after it, so in the singular it must be the last word that counts.
    Ingredient,
    /// People avoid it, so it counts in a description too.
    Avoided,
    /// Describes goods from any position, and is never the thing itself.
    Quality,
    /// Names no goods, but is typical of its category.
    Typical,
    /// Under another category's label, it is never taken to be harmless.
    Restricted,
    /// A cut may follow it: "tuna steak".
    Flesh,
    /// A flavour may follow it: "crisps cheese and onion".
    Flavoured,
    /// Food that is for it is pet food.
    Animal,
    /// Software that names it is a video game.
    Console,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub kind: KindId,
    pub term: Term,
    pub usage: Usage,
    /// A bit for each of the term's words that is there in another sense, as in "ginger beer".
    pub other_senses: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Plain,
    /// Also a flavour, a colour or a vague word.
    Weak,
    Brand,
}

impl Kinds {
    fn parse(sources: &[&'static str]) -> Self {
        let (mut kinds, mut relations, mut term) = (Self::default(), Vec::new(), None);
        for record in sources.iter().flat_map(|source| records(source)) {
            if let Some(heading) = record.strip_prefix('[') {
                term = Term::parse(&format!("noun {}", heading.trim_end_matches(']')));
                continue;
            }
            let Some(term) = term else {
                kinds.faults.push(record);
                continue;
            };
            let (unbranded, brands) = record.split_once(';').unwrap_or((record, ""));
            let (heading, members) = unbranded.split_once(':').unwrap_or((unbranded, ""));
            let (names, related) = split_at_sign(heading);
            let kind = KindId(kinds.all.len());
            let spelt = list(names).map(|name| name.replace(['~', '!', '(', ')'], ""));
            kinds.all.push(Kind { names: spelt.collect(), ..Kind::default() });
            for (terms, usage) in
                [(names, Usage::Plain), (members, Usage::Plain), (brands, Usage::Brand)]
            {
                let entry = Entry { kind, term, usage, other_senses: 0 };
                list(terms).for_each(|name| kinds.add(name, entry));
            }
            relations.push((kind, related));
        }
        for (kind, mut rest) in relations {
            while let Some((sign, after)) = rest.split_at_checked(1) {
                let names;
                (names, rest) = split_at_sign(after);
                if kinds.relate(kind, sign, names).is_none() {
                    kinds.faults.push(names);
                }
            }
        }
        kinds
    }

    fn add(&mut self, name: &'static str, mut entry: Entry) {
        if name.starts_with('(') {
            return;
        }
        if name.starts_with('~') {
            entry.usage = Usage::Weak;
        }
        let words = name.split_whitespace().filter(|word| stems(word).next().is_some());
        for (word, place) in words.zip(0..u8::BITS) {
            entry.other_senses |= u8::from(word.starts_with('!')) << place;
        }
        match self.terms.entry(name) {
            Some(free @ None) => *free = Some(entry),
            _ => self.faults.push(name),
        }
    }

    fn relate(&mut self, id: KindId, sign: &str, names: &str) -> Option<()> {
        if sign == "@" {
            let traits = list(names).map(|name| name.parse().ok()).collect::<Option<_>>()?;
            self.all.get_mut(id.0)?.traits = traits;
            return Some(());
        }
        let others: Vec<KindId> =
            list(names).map(|name| self.named(name)).collect::<Option<_>>()?;
        let kind = self.all.get_mut(id.0)?;
        match sign {
            "<" => kind.parents = others,
            "+" => kind.contains = others,
            "-" => kind.lacks = others,
            _ => self.pairs.push((id, others.try_into().ok()?)),
        }
        Some(())
    }

    pub fn named(&self, name: &str) -> Option<KindId> {
        let stems = Vec::from_iter(stems(name));
        self.longest(&stems).filter(|(_, length)| *length == stems.len()).map(|(it, _)| it.kind)
    }

    pub fn longest(&self, stems: &[String]) -> Option<(Entry, usize)> {
        self.terms.longest(stems)
    }
}

impl KindId {
    pub fn get(self) -> &'static Kind {
        static NONE: LazyLock<Kind> = LazyLock::new(Kind::default);
        KINDS.all.get(self.0).unwrap_or(&NONE)
    }

    /// Whether this kind, or one of its families, passes the test.
    pub fn within(self, test: &impl Fn(Self) -> bool) -> bool {
        test(self) || self.get().parents.iter().any(|parent| parent.within(test))
    }

    pub fn has_own(self, wanted: Trait) -> bool {
        self.get().traits.contains(&wanted)
    }

    pub fn has(self, wanted: Trait) -> bool {
        self.within(&|kind| kind.has_own(wanted))
    }
}

/// Each line with the indented lines that follow it, less comments.
pub fn records(source: &'static str) -> impl Iterator<Item = &'static str> {
    let mut rest = source;
    let records = std::iter::from_fn(move || {
        let ends = |at: &usize| rest.get(at + 1..).is_some_and(|next| !next.starts_with(' '));
        let end = rest.match_indices('\n').map(|(at, _)| at).find(ends)?;
        let record;
        (record, rest) = rest.split_at_checked(end + 1)?;
        Some(record.trim())
    });
    records.filter(|record| !record.is_empty() && !record.starts_with('#'))
}

pub fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn split_at_sign(text: &str) -> (&str, &str) {
    let sign = text.find(['<', '+', '-', '=', '@']);
    sign.and_then(|at| text.split_at_checked(at)).unwrap_or((text, ""))
}

#[cfg(test)]
#[test]
fn every_record_is_read_and_no_kind_is_its_own_family() {
    fn is_shallow(kind: KindId, depth: u8) -> bool {
        depth > 0 && kind.get().parents.iter().all(|parent| is_shallow(*parent, depth - 1))
    }
    assert_eq!(KINDS.faults, [""; 0]);
    for (id, kind) in KINDS.all.iter().enumerate() {
        assert!(is_shallow(KindId(id), 6), "{:?}", kind.names);
        assert!(!kind.names.iter().any(|name| name.contains('\n')), "{:?}", kind.names);
    }
}
