//! What a listing as a whole is, and how each other term of its title stands to that.

use procura_gate::{
    Category,
    GoodsMatch::{self, Has, Is, Not},
};

use super::{
    kinds::{KINDS, KindId, Trait},
    mention::Mention,
    title::{Link, Title},
};
use crate::{lexicon::Role, opinion::EDIBLE};

/// Besides food and drink, a food's name on these is an ingredient and not a scent or a colour.
const HOLD_FOOD: [Category; 5] =
    [Category::Alcohol, Category::Health, Category::Baby, Category::Pet, Category::Gifts];

pub struct Subject<'a> {
    title: &'a Title,
    head: Option<&'a Mention>,
    /// `Has` where the head may not be the thing itself.
    how: GoodsMatch,
    is_pet_food: bool,
    is_video_game: bool,
    pub holds_food: bool,
}

impl<'a> Subject<'a> {
    pub fn of(title: &'a Title) -> Self {
        let (text, head) = (&title.text, title.head());
        let label = text.label;
        let is_for_pets = label == Category::Pet
            || (!EDIBLE.contains(&label) && text.mentions.iter().any(|it| it.is(Trait::Animal)));
        let is_pet_food = is_for_pets && head.is_some_and(Mention::is_food_or_drink);
        // A game has any title, and then the name of its console.
        let is_video_game = [Category::Software, Category::Toys].contains(&label)
            && head.is_none_or(|it| it.is_brand || it.term.role == Role::Weak)
            && text.mentions.iter().any(|it| it.is(Trait::Console))
            && text.words.iter().any(|word| word.is_unknown());
        let how = match head {
            _ if is_video_game => Not,
            Some(head) if is_pet_food || is_doubtful(title, head) => Has,
            _ => Is,
        };
        let category = head.filter(|_| how == Is).and_then(|it| it.term.category).unwrap_or(label);
        let holds_food =
            [category, label].iter().any(|it| EDIBLE.contains(it) || HOLD_FOOD.contains(it));
        Self { title, head, how, is_pet_food, is_video_game, holds_food }
    }

    /// The kinds that it is, though no term names them.
    pub fn implied(&self) -> impl Iterator<Item = KindId> {
        let is_for_babies = self.title.text.label == Category::Baby;
        [
            (self.is_pet_food, "pet food"),
            (self.is_video_game, "video game"),
            (is_for_babies, "baby"),
        ]
        .into_iter()
        .filter_map(|(applies, name)| applies.then(|| KINDS.named(name))?)
    }

    /// Whether what the term lacks, the goods lack too: "oat milk yogurt" has no dairy.
    pub fn takes_after(&self, mention: &Mention) -> bool {
        let leads = |head: &Mention| {
            head.span == mention.span || is_before(mention, head) || is_sister(mention, head)
        };
        mention.is(Trait::Quality) || self.head.is_some_and(leads)
    }

    /// The steak in "tuna steak" is a steak, but is not beef.
    pub fn is_cut(&self, mention: &Mention) -> bool {
        let is_other_flesh = |head: &Mention| head.is(Trait::Flesh) && head.span != mention.span;
        self.title.is_form(mention) && self.head.is_some_and(is_other_flesh)
    }

    pub fn relation(&self, mention: &Mention) -> GoodsMatch {
        let link = self.title.place(mention).link;
        // Biscuits for a dog are none of a person's biscuits.
        let is_for_people = mention.is_food_or_drink() && !mention.is(Trait::Flavour);
        if !mention.is_meant() {
            Not
        } else if mention.kind.is_some_and(|kind| kind.has_own(Trait::Quality)) {
            Is
        } else if self.is_pet_food && is_for_people {
            Not
        } else if self.head.is_some_and(|head| head.span == mention.span) {
            self.how
        } else if link == Link::For && !(self.holds_food && mention.is_food_or_drink()) {
            Not
        } else if link == Link::None && self.restates_head(mention) {
            self.how
        } else if self.includes(mention, link) {
            Has
        } else {
            Not
        }
    }

    /// "Cheddar" in "cheddar cheese", or "pods" in "coffee pods".
    fn restates_head(&self, mention: &Mention) -> bool {
        let Some(head) = self.head else { return false };
        let Some(kind) = mention.kind else {
            let is_ending = mention.is_inner && mention.span.end == head.span.end;
            return self.title.is_form(mention)
                || (is_ending && mention.term.category == head.term.category);
        };
        kind.within(&|it| Some(it) == head.kind)
            || is_sister(mention, head)
            || (is_before(mention, head) && mention.is(Trait::Flesh) && head.is(Trait::Flesh))
    }

    /// Whether the term is an ingredient or a part of a set, and not just a description.
    fn includes(&self, mention: &Mention, link: Link) -> bool {
        let (is_item, is_restricted) =
            (self.title.stands_alone(mention), mention.is(Trait::Restricted));
        if mention.is_food_or_drink() {
            return self.holds_food || (is_item && (link == Link::With || is_restricted));
        }
        if mention.is_in(&[Category::Health]) && self.head.is_some_and(Mention::is_food_or_drink) {
            return true;
        }
        // A "rifle scope" is no rifle, but "tobacco vapes" and "cannabis gummies" are what they say.
        let keeps_sense =
            self.head.is_none_or(|it| it.is(Trait::Restricted) || it.is_food_or_drink());
        (is_item && mention.term.role == Role::Noun) || (is_restricted && keeps_sense)
    }
}

/// A "coffee knockbox" among kitchenware is not coffee, a "cherry bakewell" is not fruit, and "hair
/// milk" is not milk.
fn is_doubtful(title: &Title, head: &Mention) -> bool {
    let label = title.text.label;
    let is_vague = head.term.role == Role::Weak && !title.text.is_plural(head);
    match head.term.fits(label) {
        true => {
            let is_flavour = is_vague && head.is(Trait::Flavour) && !head.is(Trait::Flesh);
            let is_ingredient = head.is(Trait::Ingredient) && !title.text.is_plural(head);
            (is_flavour || is_ingredient) && title.is_followed_by_unknown(head)
        }
        false => {
            let is_toiletry = [Category::PersonalCare, Category::Household].contains(&label);
            let is_scent = is_toiletry && head.is_in(&EDIBLE) && !head.is_brand;
            is_vague || is_scent || title.is_followed_by_unknown(head)
        }
    }
}

/// The two share a word and a family, as in "green tea bags".
fn is_sister(mention: &Mention, head: &Mention) -> bool {
    let shares_family = |(kind, head): (KindId, KindId)| {
        kind.get().parents.iter().any(|it| head.get().parents.contains(it))
    };
    mention.span.end == head.span.start + 1
        && mention.kind.zip(head.kind).is_some_and(shares_family)
}

fn is_before(mention: &Mention, other: &Mention) -> bool {
    mention.span.end == other.span.start
}
