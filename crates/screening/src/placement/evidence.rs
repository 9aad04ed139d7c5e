//! Decides whether a listing's words say what kind of goods it is.
//!
//! A bare name says nothing, and drinks, vapes and gadgets are often sold under one. They also
//! borrow the names of foods, so a flavour counts only where little else could be meant.

use procura_gate::Category;

use super::{
    cues::Cue, description::Description, kinds::Trait, mention::Mention, text::Text, title::Title,
};
use crate::{
    lexicon::Role,
    opinion::{EDIBLE, GUARDED},
};

const VINTAGES: std::ops::RangeInclusive<u32> = 1950..=2049;
/// A spirit's age, or a gift card's value. A lower number is likelier a sequel's or a version's.
const AGES_AND_SUMS: std::ops::RangeInclusive<u32> = 8..=u32::MAX;
/// A book or a program can have any title, so its label stands unless the words tell against it.
const FREELY_TITLED: [Category; 2] = [Category::Books, Category::Software];

pub fn places(title: &Title, described: &Description, label: Category) -> bool {
    let text = &title.text;
    let is_strong =
        [text, described.text()].iter().any(|it| it.has(Cue::Strength) || has_puffs(it));
    let is_bottled = is_strong || text.words.iter().any(|word| is_in(&word.spelling, &VINTAGES));
    if let Some(head) = title.head() {
        if !is_harmless(head, label) {
            return is_alcohol_free(text) && head.is_in(&[Category::Alcohol]);
        }
        // "Layer Cake 2019" is a wine.
        if head.is_in(&EDIBLE) && is_bottled {
            return false;
        }
        // "Vodka lemonade" is no soft drink, whatever its last word.
        let is_alcohol = |it: &Mention| {
            it.is_meant() && it.term.role == Role::Noun && it.is_in(&[Category::Alcohol])
        };
        if head.is_in(&[Category::Beverages]) && text.mentions.iter().any(is_alcohol) {
            return is_alcohol_free(text) || label == Category::Alcohol;
        }
        if head.term.role == Role::Noun {
            return true;
        }
    }
    // "Starbucks $25" is a gift card.
    let is_sum = text.words.iter().any(|word| word.is_price);
    if is_strong || is_sum || text.mentions.iter().any(|it| hints_at_guarded(it, label)) {
        return false;
    }
    let is_tasted = [text, described.text()].iter().any(|it| {
        let has_food = it.mentions.iter().any(Mention::is_food_or_drink);
        it.has(Cue::Tasting) && (has_food || EDIBLE.contains(&label))
    });
    let by_description = described.head().is_some_and(|head| {
        // Coffee and tea have tasting notes too, but any other food in them is a note.
        let may_be_note = is_bottled || (is_tasted && !head.is_in(&[Category::Beverages]));
        is_harmless(head, label) && !(head.is_in(&EDIBLE) && may_be_note)
    });
    if by_description {
        return true;
    }
    let ends_in_number = text.words.last().is_some_and(|it| is_in(&it.spelling, &AGES_AND_SUMS));
    if FREELY_TITLED.contains(&label) && !is_bottled && !is_tasted && !ends_in_number {
        return !text.words.is_empty();
    }
    match EDIBLE.contains(&label) {
        true => !is_bottled && !is_tasted && suggests_food(title, label),
        false => suggests(title, label) || (!is_tasted && suggests_in(described.text(), label)),
    }
}

/// Whether the goods may go by, whatever the seller calls them.
fn is_harmless(head: &Mention, label: Category) -> bool {
    let is_device = head.is_in(&[Category::Electronics]) && EDIBLE.contains(&label);
    let is_guarded = head.is_in(&GUARDED) || head.is(Trait::Restricted) || is_device;
    !is_guarded || head.term.fits(label)
}

fn hints_at_guarded(mention: &Mention, label: Category) -> bool {
    let is_hint = mention.is_brand || matches!(mention.term.role, Role::Hint | Role::Marker);
    is_hint && mention.is_meant() && !is_harmless(mention, label)
}

fn is_alcohol_free(text: &Text) -> bool {
    let says_so = |it: &Mention| it.term.role == Role::Allows && it.is_in(&[Category::Beverages]);
    text.mentions.iter().any(says_so)
}

/// A vague word or a typical one bears the label out, or a vague word is all that there is.
fn suggests(title: &Title, label: Category) -> bool {
    suggests_in(&title.text, label) || (title.head().is_some() && is_plain(&title.text))
}

fn suggests_in(text: &Text, label: Category) -> bool {
    text.mentions.iter().any(|it| it.term.role != Role::Allows && it.term.fits(label))
}

fn suggests_food(title: &Title, label: Category) -> bool {
    let text = &title.text;
    let is_typical = |it: &Mention| {
        matches!(it.term.role, Role::Hint | Role::Marker | Role::Noun) && it.term.fits(label)
    };
    let is_food_itself = |head: &Mention| {
        let is_last =
            text.mentions.iter().all(|it| it.span.start < head.span.end || !it.is_flavour());
        let is_counted = (text.is_plural(head) && is_last) || text.has(Cue::Weight);
        // "Mango powder" and "fig bar" are food, though each word alone is vague.
        let is_flavoured = !head.is_flavour()
            && text.mentions.iter().any(|it| it.is_flavour() && it.span.end <= head.span.start);
        is_plain(text) || (head.term.fits(label) && (is_counted || is_flavoured))
    };
    text.mentions.iter().any(is_typical) || title.head().is_some_and(is_food_itself)
}

/// A vape is sold by its hundreds of puffs.
fn has_puffs(text: &Text) -> bool {
    let mut pairs = text.stems.iter().zip(text.stems.iter().skip(1));
    pairs.any(|(count, word)| word == "puff" && is_in(count, &(300..=u32::MAX)))
}

/// No word could be a brand's name.
fn is_plain(text: &Text) -> bool {
    !text.words.iter().any(|word| word.is_unknown())
}

fn is_in(word: &str, numbers: &std::ops::RangeInclusive<u32>) -> bool {
    word.parse().is_ok_and(|number| numbers.contains(&number))
}
