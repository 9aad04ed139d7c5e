//! Finds goods and shops that no list knows. A word that the language lacks is taken as a name only
//! where a whole noun phrase stands, and capitals or "from" tell a shop from goods.

use procura_gate::Category;

use super::{Class, Phrase};
use crate::{
    grammar,
    mark::{Mark, picked},
    scan::{Span, Text, listed},
    spelling::is_unknown,
    term::{Day, Directory, Goods, Reach},
};

const MAX_NAME_WORDS: usize = 4;
const NOT_NOUNS: [&str; 8] = ["ly", "ed", "ous", "ful", "ible", "iest", "ier", "less"];
const SHOP_LABELS: &str = "shop shops store stores seller sellers vendor vendors merchant merchants \
    supplier suppliers retailers sites providers";
const PLACES: &str = "china india america usa us uk eu europe asia africa canada mexico japan russia \
    france germany italy spain australia britain england israel korea brazil turkey me home it";
/// After one of these, an unknown word is more likely a verb or an adjective than a name.
const BEFORE_A_VERB: &str = "i we you he she they it to can may could will would should must shall dont \
    doesnt cant wont please pls be been being am im youre its hes shes were theyre thats let lets me do \
    does ill well youll ive weve very really too so nothing anything something everything that who";

pub fn find(text: &Text, shops: &Directory, phrases: &mut Vec<Phrase>) {
    let mut names = Names { text, shops, phrases };
    names.each(Names::shop);
    // A shop's name can get its role from the one after it.
    (0..names.phrases.len()).rev().for_each(|at| _ = names.shop(at));
    names.each(Names::goods);
    names.each(Names::purpose);
    names.each(Names::for_a_pet);
    names.each(Names::tie);
}

struct Names<'a> {
    text: &'a Text<'a>,
    shops: &'a Directory<'a>,
    phrases: &'a mut Vec<Phrase>,
}

impl Names<'_> {
    fn each(&mut self, find: fn(&mut Self, usize) -> Option<()>) {
        let mut at = 0;
        while at < self.phrases.len() {
            find(self, at);
            at += 1;
        }
    }

    fn class(&self, at: usize) -> Class {
        self.phrases.get(at).map_or(Class::Stop, |it| it.class)
    }

    fn start(&self, at: usize) -> usize {
        self.phrases.get(at).map_or(self.text.len(), |it| it.span.start)
    }

    /// The quiet words that lead up to a phrase.
    fn lead(&self, at: usize) -> Span {
        let quiet = (0..at).rev().take_while(|at| self.class(*at).is_quiet()).count();
        self.start(at - quiet)..self.start(at)
    }

    /// The phrases on either side that a comma or a conjunction joins to those from `at` to `next`.
    fn neighbours(&self, at: usize, next: usize) -> impl Iterator<Item = &Phrase> {
        let joints = |side: &mut dyn Iterator<Item = usize>| {
            side.take(3).take_while(|at| self.class(*at).joins() || self.is_the(*at)).count()
        };
        let (before, after) = (joints(&mut (0..at).rev()), joints(&mut (next..)));
        let before = if before == 1 && self.is_the(at - 1) { 0 } else { before };
        let places = [
            at.checked_sub(before + 1).filter(|_| before > 0),
            Some(next + after).filter(|_| after > 0),
        ];
        places.into_iter().flatten().filter_map(|at| self.phrases.get(at))
    }

    fn is_the(&self, at: usize) -> bool {
        self.class(at) == Class::Filler && self.text.is(self.start(at), "the a an some")
    }

    /// Puts one phrase in the place of those that cover `span`.
    fn merge(&mut self, at: usize, span: Span, class: Class, marks: Vec<Mark>) -> Option<()> {
        let last = self
            .phrases
            .iter()
            .skip(at)
            .take(3 * MAX_NAME_WORDS)
            .position(|it| it.span.end == span.end)?;
        self.phrases.splice(at..=at + last, [Phrase { class, span, marks }]);
        Some(())
    }

    fn shop(&mut self, at: usize) -> Option<()> {
        let text = self.text;
        let phrase = self
            .phrases
            .get(at)
            .filter(|it| !it.class.is_shop() && !it.class.is_time() && it.class != Class::Person)?;
        let first = phrase.span.start;
        let start = first + usize::from(text.word(first) == "the" && phrase.span.len() > 1);
        let back = |steps: usize| {
            start.wrapping_sub(steps + usize::from(text.word_before(start) == "the"))
        };
        let is_tied = text.is(back(1), "from at");
        let is_label = |at| text.is(at, SHOP_LABELS);
        let is_labelled =
            (text.is(back(1), ": , ( are is") && is_label(back(2))) || is_label(back(1));
        let seller = self.shops.seller(text, start);
        let is_lone_capital = (text.is_capitalised(start) || phrase.class == Class::Other)
            && !text.is(start, PLACES)
            && matches!(phrase.class, Class::Goods | Class::Other | Class::Filler | Class::Noun)
            && text.word(start).len() > 1
            && !is_label(start);
        let named = seller.as_ref().map(|it| it.span.clone()).or_else(|| self.name_at(start));
        let span = named.clone().or(is_lone_capital.then_some(start..start + 1))?;
        let next =
            at + self.phrases.iter().skip(at).take_while(|it| it.span.start < span.end).count();
        let is_marked = text.is_capitalised(start) || text.gap_before(start + 1) == Some("-");
        let is_whole = !matches!(self.class(next), Class::Goods | Class::Unknown | Class::Item)
            && !text.is(span.end, "stuff")
            && !is_label(span.end)
            && !text.is(span.end, "brands companies businesses places");
        let beside_a_shop = self
            .neighbours(at, next)
            .any(|it| it.class.is_shop() && (is_marked || !text.is_capitalised(it.span.end - 1)));
        let is_after_comma = at > 0
            && self.class(at - 1) == Class::Comma
            && !self.class(next).joins()
            && !self.class(next).is_break();
        let is_a_shop = match named {
            None if phrase.class == Class::Other => {
                beside_a_shop || (is_tied && (text.is_name(start) || text.is(start, "wish")))
            }
            None => {
                (is_tied && text.is_name(start) && text.word(start).len() > 3)
                    || (beside_a_shop
                        && phrase.class == Class::Goods
                        && (text.is_name(start) || text.is(start, "boots")))
            }
            Some(_) => {
                is_tied
                    || (is_labelled && (is_marked || text.is(back(1), ":")))
                    || (beside_a_shop && !is_after_comma)
                    || (span.clone().any(|at| is_unknown(text, at))
                        && self.is_proper(at, next, &span))
            }
        };
        if !is_a_shop || !(is_whole || (is_tied && is_marked && !is_label(span.end))) {
            return None;
        }
        let shop = seller.unwrap_or_else(|| self.shops.guess(text, span.clone()));
        self.merge(
            at,
            first..span.end,
            if is_tied { Class::AtShop } else { Class::Shop },
            vec![Mark::Shop(shop)],
        )
    }

    /// Whether capitals mark the words as a shop's name, and they stand where one may.
    fn is_proper(&self, at: usize, next: usize, span: &Span) -> bool {
        let (text, start) = (self.text, span.start);
        let written = text.written(span);
        let is_capital = |it: &Phrase| it.class == Class::Unknown && text.is_name(it.span.start);
        let stands_alone = start > 0
            && text.is_punctuation(start - 1)
            && !self.neighbours(at, next).any(is_capital);
        let may_be_a_brand = stands_alone
            && !text.is(span.end, "only first if is are")
            && !self.shops.starts_a_name(text.word(start))
            && !self.class(next).is_amount();
        let is_acronym = written.trim_end_matches('s').chars().all(char::is_uppercase);
        let is_styled = written.contains(['\'', '’'])
            || (written.chars().skip(1).any(char::is_uppercase)
                && written.chars().any(char::is_lowercase));
        let is_marked = text.is_name(start)
            || is_styled
            || self.shops.starts_a_name(text.word(start))
            || self.neighbours(at, next).any(is_capital);
        let is_led = start == 0
            || text.is_punctuation(start - 1)
            || text.is(
                start - 1,
                "use using prefer only avoid no never not or and with via to through on",
            );
        let is_bought = self.neighbours(at, next).any(|it| {
            it.class.is_goods()
                && it.span.end + 2 > start
                && self.class(at.wrapping_sub(1)) != Class::Comma
        }) || (text.word_before(start) == "on" && !is_styled);
        text.is_capitalised(start)
            && is_marked
            && is_led
            && !is_bought
            && (!is_acronym || text.is(span.end, "only") && !written.ends_with('s'))
            && !may_be_a_brand
            && written.len() > 2
            && !text.is(span.end, "can may will")
    }

    /// A run of capitalised, hyphenated or unknown words.
    fn name_at(&self, start: usize) -> Option<Span> {
        let text = self.text;
        let is_capital = |at: usize| {
            !text.is_shouted()
                && text.written(&(at..at + 1)).contains(char::is_uppercase)
                && !text.is(at, "i im ill no never not only ask max ok use prefer avoid")
                && Day::read(text, at).is_none()
        };
        let continues = |at: &usize| {
            text.gap_before(*at) == Some("-")
                || (is_capital(start) && is_capital(*at))
                || (text.written(&(*at..at + 1)) == "&" && is_capital(at + 1))
                || (is_unknown(text, start) && is_unknown(text, *at) && !is_capital(start))
        };
        let more = (start + 1..text.len()).take(MAX_NAME_WORDS).take_while(continues).count();
        let span = start..start + 1 + more;
        let has_own_word = span.clone().any(|at| is_unknown(text, at));
        let is_slug = text.gap_before(start + 1) == Some("-")
            && span.clone().any(|at| !grammar::knows(text.word(at)));
        let is_name = is_unknown(text, start)
            || (more > 0
                && ((is_capital(start) && (has_own_word || text.is_name(start))) || is_slug));
        (is_name && more < MAX_NAME_WORDS).then_some(span)
    }

    /// A run of up to four words that stands where a noun phrase does, and names one kind of goods.
    fn goods(&mut self, at: usize) -> Option<()> {
        let text = self.text;
        let length = self.run_length(at);
        let run = self
            .phrases
            .get(at..at + length)
            .filter(|run| !run.iter().all(|it| it.class.is_goods()))?;
        let (first, last) = (run.first()?, run.last().filter(|it| it.class != Class::Quality)?);
        let listed = |phrase: &Phrase| picked!(&phrase.marks, Goods).next().cloned();
        let (opening, head) = (listed(first), listed(last));
        let span = opening.as_ref().map_or(first.span.start, |it| it.span.start)..last.span.end;
        let has_a_name = run.iter().any(|it| it.class.is_goods() || it.class == Class::Unknown);
        let is_listed = self.is_listed(at, at + length);
        let is_plain = first.class == Class::Other
            && (!has_a_name || text.is(span.start.wrapping_sub(1), "only just not never"));
        let takes_an_object = self.class(at + length) == Class::Filler
            && text.is(
                span.end,
                "the a an my our it me them that this any some all up out off down you your to",
            );
        let is_a_contrast =
            text.word_before(span.start) == "not" && text.is(span.start.wrapping_sub(2), ", but");
        let is_verb = head.is_none()
            && (takes_an_object
                || !self.is_noun(span.end - 1)
                || (text.is(span.start.wrapping_sub(1), "not never")
                    && !text.word(span.end - 1).ends_with('s')
                    && !is_a_contrast));
        let is_brand = head.is_none()
            && !is_listed
            && text.is_name(span.start)
            && text.is(span.start - 1, ",")
            && text.written(&span).chars().any(char::is_lowercase)
            && !text.word(span.end - 1).ends_with('s');
        let is_an_afterthought =
            head.is_none() && text.is(span.end, "please") && text.is_name(span.start);
        if !(opening.is_some() || self.is_led(at))
            || !(has_a_name || is_listed || text.is(span.start.wrapping_sub(1), "no"))
            || is_plain
            || is_verb
            || is_brand
            || is_an_afterthought
        {
            return None;
        }
        let plain = run.iter().rfind(|it| it.class == Class::Quality).map(|it| it.span.end);
        let reach = match (&head, plain) {
            (Some(head), Some(_)) if head.reach == Reach::Vague => Reach::Vague,
            (_, Some(plain)) => Reach::Qualified(plain),
            (Some(head), _) if head.reach == Reach::Whole && first.class != Class::Noun => {
                Reach::Qualified(head.span.start)
            }
            _ => Reach::Narrow,
        };
        let goods = Goods {
            reach,
            category: head.and_then(|it| it.category),
            ..Goods::unlisted(text, span.clone())
        };
        let class = if first.class == Class::OnGoods { Class::OnGoods } else { Class::Goods };
        self.merge(at, first.span.start..span.end, class, vec![Mark::Goods(goods)])
    }

    /// How many phrases from here can be one name. A plural ends it.
    fn run_length(&self, at: usize) -> usize {
        let text = self.text;
        let mut length = 0;
        for place in at..at + MAX_NAME_WORDS {
            let start = self.start(place);
            let goods = self.phrases.get(place).and_then(|it| picked!(&it.marks, Goods).next());
            let is_part = match self.class(place) {
                Class::Unknown | Class::Quality | Class::Other => true,
                Class::Goods | Class::OnGoods => {
                    place == at
                        || (goods.is_some_and(|it| it.span.start == start)
                            && !self.class(place - 1).is_goods())
                }
                Class::Noun if place > at => {
                    !self.class(place - 1).is_goods() || self.is_narrow(place - 1)
                }
                Class::Noun => self.opens_a_name(at),
                // "3D" and "A4".
                Class::Num => [start, start + 1].iter().any(|at| {
                    text.gap_before(*at) == Some("")
                        && text.word(at - 1).ends_with(char::is_alphanumeric)
                        && text.word(*at).starts_with(char::is_alphanumeric)
                }),
                Class::Shipping => {
                    place == at
                        && (self.class(at + 1) == Class::Unknown
                            || (text.is(start, "postage") && self.is_listed(at, at + 1)))
                }
                Class::Filler => {
                    text.written(&(start..start + 1)) == "IT" && !text.is_shouted()
                        || self.is_a_plural(place)
                        || (place == at && self.describes(at))
                }
                _ => false,
            };
            if !is_part {
                break;
            }
            length += 1;
            let word = text.word(self.start(place + 1) - 1);
            if word.ends_with('s')
                && !word.ends_with("ss")
                && self.class(place) != Class::Quality
                && !listed(word, "kids childrens mens womens christmas")
            {
                break;
            }
        }
        length
    }

    fn is_narrow(&self, at: usize) -> bool {
        self.phrases
            .get(at)
            .is_some_and(|it| picked!(&it.marks, Goods).any(|it| it.reach == Reach::Narrow))
    }

    /// Whether the word before allows a noun phrase.
    fn is_led(&self, at: usize) -> bool {
        let before = self.start(at).wrapping_sub(1);
        let follows = self.class(at.wrapping_sub(1));
        !self.text.is(before, BEFORE_A_VERB)
            && !matches!(follows, Class::Linking | Class::Beyond | Class::Unknown | Class::Other)
    }

    /// Whether these phrases are a whole entry in a list that has goods.
    fn is_listed(&self, at: usize, next: usize) -> bool {
        let is_an_edge = |class: Class| class.joins() || class.is_break();
        let has_goods =
            self.neighbours(at, next).any(|it| it.class.is_goods() || it.class == Class::Unknown);
        has_goods
            && is_an_edge(self.class(at.wrapping_sub(1)))
            && (is_an_edge(self.class(next))
                || !self.class(next).is_quiet()
                || self.text.is(self.start(next), "only too items things stuff"))
    }

    /// Whether a harmless word belongs to the name after it: "moving supplies", "no cash equivalents".
    fn describes(&self, at: usize) -> bool {
        let start = self.start(at);
        let is_vague = self
            .phrases
            .get(at + 1)
            .is_some_and(|next| picked!(&next.marks, Goods).any(|it| it.reach == Reach::Vague));
        let is_a_name = is_vague || self.class(at + 1) == Class::Unknown;
        is_a_name
            && self.text.is(start, "moving cash credit wedding testing play work personal money")
    }

    /// "Picks" is a verb's form too, but not between "strings" and "cables".
    fn is_a_plural(&self, at: usize) -> bool {
        let word = self.text.word(self.start(at));
        let is_a_form = word.ends_with('s')
            && !grammar::WORDS.contains_key(word)
            && self.start(at + 1) == self.start(at) + 1;
        is_a_form
            && self.class(at.wrapping_sub(1)).joins()
            && (self.class(at + 1).joins() || self.class(at + 1).is_break())
            && self.is_listed(at, at + 1)
    }

    /// A place or an occasion is dropped from "school shoes", and kept in "party supplies".
    fn opens_a_name(&self, at: usize) -> bool {
        let next = self.phrases.get(at + 1).and_then(|it| picked!(&it.marks, Goods).next());
        match self.class(at + 1) {
            Class::Goods => next.is_some_and(|it| {
                it.reach == Reach::Vague || it.category == Some(Category::HomeDecor)
            }),
            Class::Unknown | Class::Other => true,
            _ if self.text.is(self.start(at + 1), "things stuff items") => {
                self.neighbours(at, at + 2).any(|it| it.class.is_goods())
            }
            _ => self.is_listed(at, at + 1) || self.text.is(self.start(at).wrapping_sub(1), "no"),
        }
    }

    /// In "milk for the office kitchen" the second name says where the first is used.
    fn purpose(&mut self, at: usize) -> Option<()> {
        let text = self.text;
        let follows_goods = self.class(at.wrapping_sub(1)).is_goods();
        if follows_goods
            && text.is(self.start(at), "for")
            && text.is(self.start(at) + 1, "my our his her")
        {
            let is_word = |at: &usize| {
                matches!(
                    self.class(*at),
                    Class::Filler
                        | Class::Noun
                        | Class::Num
                        | Class::Unknown
                        | Class::Other
                        | Class::Person
                        | Class::Quality
                        | Class::Goods
                )
            };
            let next = at + (at..at + 5).take_while(is_word).count();
            if next > at && self.class(next).is_break() {
                return self.merge(at, self.start(at)..self.start(next), Class::Person, Vec::new());
            }
        }
        let phrase = self.phrases.get(at).filter(|it| it.class.is_goods())?;
        let goods = picked!(&phrase.marks, Goods).next()?;
        let lead = self.lead(at).start..goods.span.start;
        let owner = self.phrases.get(..at)?.iter().rfind(|it| !it.class.is_quiet())?;
        let is_place = text.has(&lead, "for")
            && (text.has(&lead, "the my our his her this a") || goods.category.is_none());
        let span = phrase.span.clone();
        let is_owned = owner.class.is_goods() && !text.has(&lead, "only just");
        (is_place && is_owned).then_some(())?;
        self.merge(at, span, Class::Person, Vec::new())
    }

    /// In "the dog: food and treats" the food is dog food.
    fn for_a_pet(&mut self, at: usize) -> Option<()> {
        let goods = |phrase: &Phrase| picked!(&phrase.marks, Goods).next().cloned();
        let pet =
            self.phrases.get(at).and_then(goods).filter(|it| it.category == Some(Category::Pet))?;
        let animal = pet
            .name
            .split(' ')
            .next()
            .filter(|it| listed(it, "dog dogs cat cats pet puppy kitten"))?
            .trim_end_matches('s');
        let is_whole = pet.reach == Reach::Whole;
        let is_introduced =
            self.class(at + 1).is_punctuation() || self.class(at + 1) == Class::Like;
        let is_the_animal = self.text.is(pet.span.start.wrapping_sub(1), "the my our")
            || self.class(at + 1) != Class::Comma;
        let list = self
            .phrases
            .iter_mut()
            .skip(at + 2)
            .take_while(|it| it.class.is_goods() || it.class.joins());
        let mut found = None;
        for phrase in list.filter(|_| !is_whole || (is_introduced && is_the_animal)) {
            if let Some(own) = goods(phrase).filter(|it| {
                listed(&it.name, "treats toys") || (is_whole && listed(&it.name, "food shampoo"))
            }) {
                let name = format!("{animal} {}", own.name);
                phrase.marks = vec![Mark::Goods(Goods {
                    name,
                    span: own.span,
                    reach: Reach::Narrow,
                    ..pet.clone()
                })];
                found = Some(());
            }
        }
        found.filter(|_| is_whole)?;
        let span = self.start(at)..self.start(at + 2);
        self.merge(at, span, Class::Person, Vec::new())
    }

    fn is_noun(&self, at: usize) -> bool {
        let word = self.text.word(at);
        let is_described =
            NOT_NOUNS.iter().any(|end| word.len() > end.len() + 2 && word.ends_with(end))
                && !word.ends_with("eed");
        (1..20).contains(&word.len()) && word.chars().all(char::is_alphanumeric) && !is_described
    }

    /// Keeps the "on" of "on the school shoes" with its goods.
    fn tie(&mut self, at: usize) -> Option<()> {
        let is_tied =
            self.class(at) == Class::Goods && self.text.has(&self.lead(at), "on for about of");
        self.phrases.get_mut(at).filter(|_| is_tied)?.class = Class::OnGoods;
        Some(())
    }
}
