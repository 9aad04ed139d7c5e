//! Gathers how a listing stands to each name for goods that its words bear on.

use std::collections::{BTreeMap, BTreeSet};

use procura_gate::{
    Article, Category,
    GoodsMatch::{self, Has, Is, Not},
    GoodsNamed,
};

use super::{
    description::Description,
    kinds::{KINDS, KindId, Trait},
    subject::Subject,
    title::Title,
};
use crate::terms::stems;

#[derive(Default)]
pub struct Names {
    kinds: BTreeMap<KindId, GoodsMatch>,
    /// The title's own terms, as it spells them.
    spelt: Vec<(String, GoodsMatch)>,
    /// Kinds that the title rules out, so that nothing implies them.
    absent: BTreeSet<KindId>,
}

impl Names {
    pub fn of(title: &Title, described: &Description) -> Self {
        let (subject, mut names) = (Subject::of(title), Self::default());
        names.add_title(title, &subject);
        let stated = title.head().is_none().then(|| described.head()).flatten();
        let stated = stated.filter(|it| it.term.fits(title.text.label) && !it.is(Trait::Flavour));
        for kind in subject.implied().chain(stated.and_then(|it| it.kind)) {
            names.add(kind, Is);
        }
        for mention in described.contents() {
            let counts = match mention.is_food_or_drink() {
                true => subject.holds_food,
                false => mention.is(Trait::Avoided),
            };
            if let Some(kind) = mention.kind.filter(|_| counts) {
                names.add(kind, Has);
            }
        }
        for (kind, pair) in &KINDS.pairs {
            if pair.iter().all(|it| names.kinds.get(it) == Some(&Is)) {
                names.add(*kind, Is);
            }
        }
        names
    }

    fn add_title(&mut self, title: &Title, subject: &Subject) {
        let mentions = &title.text.mentions;
        for mention in mentions.iter().filter(|it| !it.in_other_sense) {
            match mention.kind {
                Some(kind) if mention.is_denied => self.absent.extend([kind]),
                Some(kind) if subject.takes_after(mention) => self.absent.extend(&kind.get().lacks),
                _ => {}
            }
        }
        let named = mentions.iter().filter(|it| it.names_goods() || it.is(Trait::Quality));
        for mention in named.filter(|it| !subject.is_cut(it)) {
            let how = subject.relation(mention);
            // A brand's name is true of all its goods.
            if !mention.is_brand {
                self.spelt.push((title.text.spelling(mention), how));
            }
            if let Some(kind) = mention.kind {
                self.add(kind, how);
            }
        }
    }

    fn add(&mut self, kind: KindId, how: GoodsMatch) {
        if self.kinds.get(&kind).is_some_and(|known| *known >= how) {
            return;
        }
        self.kinds.insert(kind, how);
        if how == Not {
            return;
        }
        for parent in &kind.get().parents {
            if !self.absent.contains(parent) && (how == Is || !parent.has_own(Trait::Whole)) {
                self.add(*parent, how);
            }
        }
        for content in &kind.get().contains {
            if !content.within(&|it| self.absent.contains(&it)) {
                self.add(*content, Has);
            }
        }
    }

    /// Keeps the names that the gate would get wrong from the title alone.
    pub fn beyond_title(self, title: &str, label: Category) -> GoodsNamed {
        let present = self.kinds.iter().filter(|(_, how)| **how != Not);
        let named =
            present.flat_map(|(kind, how)| kind.get().names.iter().map(|it| (it.as_str(), *how)));
        let spelt = self.spelt.iter().map(|(name, how)| (name.as_str(), *how));
        // A name and its plural are one name, and the closest match counts.
        let mut closest = BTreeMap::new();
        for (name, how) in named.chain(spelt) {
            let known = closest.entry(String::from_iter(stems(name))).or_insert((how, name));
            *known = (known.0.max(how), known.1);
        }
        let mut listed = Vec::from_iter(closest.into_values());
        // The gate takes "glass" for "glasses", so a closer match is checked against the others.
        listed.sort_unstable();
        let mut goods = GoodsNamed::new();
        for (how, name) in listed {
            let article =
                Article { title, category: label, likelier_category: None, goods: &goods };
            if article.match_with(name) != how {
                goods.insert(name.to_owned(), how);
            }
        }
        goods
    }
}
