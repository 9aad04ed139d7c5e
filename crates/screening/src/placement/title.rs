//! Finds the head of a title: the term that says what the goods are.

use procura_gate::Category;

use super::{cues::Cue, kinds::Trait, mention::Mention, text::Text, word::Gap};
use crate::{lexicon::Role, opinion::LINKS};

pub struct Title {
    pub text: Text,
    /// One for each word.
    places: Vec<Place>,
    /// The mention that leads each phrase, if one does.
    heads: Vec<Option<usize>>,
    head: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    phrase: usize,
    pub link: Link,
}

/// How a phrase is joined to what stands before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    None,
    /// It names something that comes with the goods.
    With,
    /// It names what the goods are for, or who made them.
    For,
}

impl Title {
    pub fn read(text: Text) -> Self {
        let label = text.label;
        let places = places(&text);
        let heads = vec![None; places.last().map_or(0, |place| place.phrase + 1)];
        let mut title = Self { text, places, heads, head: None };
        for (number, mention) in title.text.mentions.iter().enumerate() {
            let phrase = title.place(mention).phrase;
            let earlier = title.heads.get(phrase).and_then(|head| title.mention(*head));
            if may_lead(mention)
                && !title.is_called_flavour(mention)
                && !mention.is_brand
                && earlier.is_none_or(|earlier| title.displaces(mention, earlier, label))
                && let Some(head) = title.heads.get_mut(phrase)
            {
                *head = Some(number);
            }
        }
        let named = title.main_head(label);
        title.head = title.leading_brand(title.mention(named), label).or(named);
        title
    }

    pub fn head(&self) -> Option<&Mention> {
        self.mention(self.head)
    }

    pub fn place(&self, mention: &Mention) -> Place {
        self.places.get(mention.span.start).copied().unwrap_or_default()
    }

    /// Whether it ends its phrase or an item of a list, and so describes no later word.
    pub fn stands_alone(&self, mention: &Mention) -> bool {
        let head = self.heads.get(self.place(mention).phrase).and_then(|it| self.mention(*it));
        let next = self.text.words.get(mention.span.end);
        !mention.is_inner
            && (head.is_some_and(|head| head.span == mention.span)
                || next.is_some_and(|word| word.before == Gap::And))
    }

    /// Whether a word that we don't know follows in the phrase, and may be the real head.
    pub fn is_followed_by_unknown(&self, mention: &Mention) -> bool {
        let phrase = self.place(mention).phrase;
        let after = self.text.words.iter().zip(&self.places).skip(mention.span.end);
        after.take_while(|(_, place)| place.phrase == phrase).any(|(word, _)| word.is_unknown())
    }

    pub fn is_form(&self, mention: &Mention) -> bool {
        let cue = self.text.last_word(mention).and_then(|word| word.cue);
        mention.span.len() == 1 && cue == Some(Cue::Form)
    }

    fn is_called_flavour(&self, mention: &Mention) -> bool {
        let next = self.text.stems.get(mention.span.end);
        let says_so = |it: &String| ["flavo", "scent"].iter().any(|start| it.starts_with(start));
        mention.is_flavour() && next.is_some_and(says_so)
    }

    /// The SSD in "laptop 512GB SSD" is part of the laptop.
    fn is_capacity(&self, mention: &Mention) -> bool {
        let before = self.text.stems.get(mention.span.start.saturating_sub(2)..mention.span.start);
        let before = before.unwrap_or_default().iter();
        let mut units = before.map(|stem| stem.trim_start_matches(|c: char| c.is_ascii_digit()));
        units.any(|unit| ["gb", "tb"].contains(&unit))
    }

    fn mention(&self, number: Option<usize>) -> Option<&Mention> {
        self.text.mentions.get(number?)
    }

    /// Whether the later of two terms in a phrase is the likelier head.
    fn displaces(&self, later: &Mention, earlier: &Mention, label: Category) -> bool {
        let (fits, fitted) = (later.term.fits(label), earlier.term.fits(label));
        if self.is_form(later) && (fitted || !fits) {
            // A tuna steak is tuna, but a pepper steak is steak.
            return later.is(Trait::Flesh) && !earlier.is(Trait::Flesh);
        }
        // A scent or a colour: "Sofa Coffee".
        let may_be_scent = later.is_food_or_drink()
            && !later.is(Trait::Restricted)
            && (later.is_flavour() || !earlier.is_food_or_drink());
        if fitted && ((may_be_scent && !fits) || self.is_capacity(later)) {
            return false;
        }
        if later.term.role == Role::Noun {
            return !(later.is_flavour()
                && earlier.is(Trait::Flavoured)
                && earlier.term.role == Role::Noun);
        }
        if later.is_food_or_drink() {
            let is_labelled = |it: &Mention| it.is_in(&[label]);
            let is_flavoured = later.is_flavour() && earlier.is(Trait::Flavoured);
            return (earlier.term.role == Role::Weak && !is_flavoured)
                || (earlier.is(Trait::Flavour) && later.kind.is_some() && !later.is_flavour())
                || self.text.is_plural(later)
                || (is_labelled(later) && !is_labelled(earlier));
        }
        match earlier.term.role {
            Role::Weak => fits || !fitted,
            _ => !fitted || (fits && self.text.last_word(later).is_none_or(|it| it.cue.is_none())),
        }
    }

    /// The head of the first phrase that is sure of one, or else of the first that has one.
    fn main_head(&self, label: Category) -> Option<usize> {
        let rank = |number: &usize| {
            let head = self.mention(Some(*number))?;
            let link = self.place(head).link;
            let is_sure = head.term.role == Role::Noun || self.text.is_plural(head);
            let is_vague = !is_sure || self.is_form(head);
            Some((link != Link::None, is_vague, is_vague && !head.term.fits(label)))
        };
        self.heads.iter().flatten().copied().min_by_key(rank)
    }

    /// A brand says what the goods are when the other words name only a flavour.
    fn leading_brand(&self, named: Option<&Mention>, label: Category) -> Option<usize> {
        self.text.mentions.iter().position(|brand| {
            let outranks = |named: &Mention| {
                let is_mixer = brand.is(Trait::Restricted) && named.is_in(&[Category::Beverages]);
                let is_vague = named.term.role == Role::Weak || self.is_form(named);
                let is_variety = brand.is(Trait::Flavoured) && !named.is(Trait::Flavoured);
                let is_likelier = brand.term.fits(label) || !named.term.fits(label);
                match named.is_food_or_drink() {
                    true if brand.is_food_or_drink() => {
                        named.is_flavour() || is_mixer || is_vague || is_variety
                    }
                    true => is_likelier || (is_vague && brand.is(Trait::Restricted)),
                    false => is_vague && brand.term.fits(label) && !named.term.fits(label),
                }
            };
            brand.is_brand
                && may_lead(brand)
                && self.place(brand).link == Link::None
                && named.is_none_or(|it| outranks(it) || self.place(it).link != Link::None)
        })
    }
}

fn may_lead(mention: &Mention) -> bool {
    mention.names_goods() && !mention.is_inner && mention.is_meant()
}

/// Phrases end at punctuation, and at a linking word that is not part of a term.
fn places(text: &Text) -> Vec<Place> {
    let mut in_term = vec![false; text.words.len()];
    for mention in &text.mentions {
        in_term.get_mut(mention.span.clone()).unwrap_or_default().fill(true);
    }
    let mut place = Place::default();
    let words = text.words.iter().zip(&text.stems).zip(in_term);
    let places = words.map(|((word, stem), in_term)| {
        if word.before >= Gap::Comma {
            place = Place { phrase: place.phrase + 1, link: Link::None };
        }
        if !in_term && word.before != Gap::And && LINKS.contains(&stem.as_str()) {
            let is_aim = ["for", "by", "from", "fit", "compatible"].contains(&stem.as_str());
            let link = if is_aim || place.link == Link::For { Link::For } else { Link::With };
            place = Place { phrase: place.phrase + 1, link };
        }
        place
    });
    places.collect()
}
