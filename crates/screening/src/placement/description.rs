//! Reads a description for what the goods are, and for what they contain or lack.

use procura_gate::Category;

use super::{
    cues::Cue,
    kinds::{KindId, Trait},
    mention::Mention,
    text::Text,
    title::{Link, Title},
    word::Gap,
};
use crate::lexicon::Role;

pub struct Description {
    read: Title,
    /// For each word, the last cue before it in its sentence that governs what follows.
    clauses: Vec<Option<Cue>>,
}

impl Description {
    pub fn read(description: &str, label: Category) -> Self {
        let text = Text::read(description, label);
        let (mut clause, mut in_purpose) = (None, false);
        let clauses = text.words.iter().map(|word| {
            let turns = ["with", "but"].contains(&word.spelling.as_str());
            let ends_purpose = in_purpose && (turns || word.before == Gap::Comma);
            if word.before == Gap::Stop || ends_purpose || (turns && clause == Some(Cue::Lacking)) {
                (clause, in_purpose) = (None, false);
            }
            let governing = clause;
            match word.cue {
                Some(Cue::Serving | Cue::Containing) => (clause, in_purpose) = (word.cue, false),
                // "Free from" governs a whole list, where "no" governs one term.
                Some(Cue::Lacking) if word.spelling == "from" => clause = word.cue,
                None if word.spelling == "for" && clause.is_none() => {
                    (clause, in_purpose) = (Some(Cue::Serving), true);
                }
                _ => {}
            }
            governing
        });
        Self { clauses: clauses.collect(), read: Title::read(text) }
    }

    pub fn text(&self) -> &Text {
        &self.read.text
    }

    /// The noun with which the first sentence says what the goods are.
    pub fn head(&self) -> Option<&Mention> {
        let text = self.text();
        let stop = text.words.iter().skip(1).position(|word| word.before == Gap::Stop);
        let is_first = |it: &Mention| stop.is_none_or(|stop| it.span.start <= stop);
        let listed = text.mentions.iter().filter(|it| {
            let is_item = self.read.stands_alone(it) && self.read.place(it).link == Link::None;
            is_first(it) && is_item && it.is_food_or_drink() && self.clause(it).is_none()
        });
        // Several foods in a row are what something tastes of.
        let is_list = listed.count() > 1;
        self.read.head().filter(|head| {
            let is_plain = self.clause(head).is_none() && self.read.place(head).link == Link::None;
            let is_sure = head.term.role == Role::Noun || text.is_plural(head);
            is_plain
                && is_sure
                && is_first(head)
                && !(is_list && head.is_in(&[Category::Groceries]))
        })
    }

    /// The ingredients, and whatever else people avoid, that it says the goods have.
    pub fn contents(&self) -> impl Iterator<Item = &Mention> {
        let is_avoided = |kind: KindId| {
            kind.has(Trait::Avoided) || kind.get().contains.iter().any(|it| it.has(Trait::Avoided))
        };
        self.text().mentions.iter().filter(move |mention| {
            mention.is_meant()
                && match self.clause(mention) {
                    Some(Cue::Containing) => true,
                    Some(_) => false,
                    None => mention.kind.is_some_and(is_avoided),
                }
        })
    }

    fn clause(&self, mention: &Mention) -> Option<Cue> {
        self.clauses.get(mention.span.start).copied().flatten()
    }
}
