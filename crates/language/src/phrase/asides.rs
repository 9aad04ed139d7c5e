//! Finds the stretches that set no rule: soft wishes, which are kept as preferences, and remarks.

use super::{Class, Phrase, has, span_of};
use crate::{
    mark::{Mark, Shade, picked},
    scan::Text,
};

const SPEAKERS: &str = "me i im ive ill id we were weve well he hes she shes they theyre my our his her \
    their this thats that it its there theres let the last everyone";
const OPENERS: &str =
    "ok okay so and but also hi hey hello well right basically just honestly oh look if";
/// With goods, these make a request of what the speaker says.
const REQUESTING: &str = "you agent assistant bot want wants need needs allow allowed authorize \
    authorise approve can may should only covers use would id";
/// With goods, one of these shows a statement about them, where a name alone would be a request.
const VERBS: &str = "i im ive ill we were weve well he hes she shes they theyre its thats is are has have \
    buys gets does likes loves eats drinks keeps goes hates will";
/// These make a condition of a quality, where it would otherwise be a wish.
const BINDING: &str = "only mandatory required require strictly always unless ensure allergic \
    allergy allergies vegan vegetarian halal kosher gluten diabetic coeliac celiac intolerant sober teetotal \
    temporary temporarily ends stick decide decides button";

pub fn find(text: &Text, phrases: &mut Vec<Phrase>) {
    let asks_elsewhere = has(phrases, Class::Ask) || has(phrases, Class::Unasked);
    let names_others = asks_elsewhere
        && (has(phrases, Class::OtherShop) || text.has(&(0..text.len()), "else otherwise"));
    let parts = |left: &Phrase, right: &Phrase| {
        let is_edge = |it: &Phrase| {
            it.class.is_punctuation()
                || matches!(it.class, Class::But | Class::Preference | Class::Wish)
        };
        is_edge(left)
            || is_edge(right)
            || right.class == Class::Because
            || text.is(right.span.start, "so")
    };
    let mut read: Vec<Phrase> = Vec::new();
    let shops = phrases.iter().filter(|it| it.class.is_shop()).count();
    refer_back(phrases);
    let has_an_end = has(phrases, Class::Until)
        || has(phrases, Class::Starting)
        || phrases.iter().filter(|it| it.class == Class::Dates).count() > 1;
    let mut stretches = phrases.chunk_by(|left, right| !parts(left, right)).peekable();
    while let Some(stretch) = stretches.next() {
        let follows_a_ban = read.iter().rev().take(12).any(|it| it.class == Class::Not);
        let is_near_a_ban =
            follows_a_ban || stretches.clone().take(2).any(|next| has(next, Class::Not));
        let ends_sentence = stretches.peek().is_none_or(|next| has(next, Class::Stop));
        let is_in_a_ban = follows_a_ban
            && matches!(read.as_slice(), [.., goods, comma] if goods.class.is_goods() && comma.class == Class::Comma);
        let context = Context { text, is_near_a_ban, is_in_a_ban, has_an_end, ends_sentence };
        if shops > 1
            && stretch.iter().any(|it| it.is(Shade::Soft))
            && stretch.iter().any(|it| it.class.is_shop())
        {
            // "Costco first, Aldi if they're out" allows both, and passes on the order.
            read.extend(stretch.iter().filter(|it| it.class != Class::Prefer).cloned());
            read.push(Phrase { class: Class::Wish, span: span_of(stretch), marks: Vec::new() });
        } else if is_kept_back(text, stretch) {
            // "I'll buy the wine myself" rules it out.
            let names = stretch.iter().filter(|it| it.class.is_goods() || it.class.joins());
            let start = span_of(stretch).start;
            read.push(Phrase { class: Class::Not, span: start..start, marks: Vec::new() });
            read.extend(names.skip_while(|it| it.class.joins()).cloned());
        } else if names_others
            && has(stretch, Class::Prefer)
            && stretch.iter().any(|it| it.class.is_shop())
        {
            // "Prefer Staples, and ask me about others" is a rule.
            read.extend(stretch.iter().filter(|it| it.class != Class::Prefer).cloned());
        } else if let Some(start) =
            wish_start(text, stretch, read.iter().any(|it| it.class.is_goods()))
        {
            let (rules, wish) = stretch.split_at(start);
            read.extend_from_slice(rules);
            let (wish, rest) = wish.split_at(wish_length(wish));
            read.push(Phrase { class: Class::Wish, span: span_of(wish), marks: Vec::new() });
            read.extend_from_slice(rest);
        } else if has(stretch, Class::Prefer) {
            // "Try to keep it under $50" is held as a firm limit.
            let is_lead = |it: &Phrase| {
                it.class == Class::Prefer
                    && text.has(&it.span, "try aim ideally preferably rather prefer")
            };
            read.extend(stretch.iter().filter(|it| !is_lead(it)).cloned());
        } else {
            read.extend(with_asides(&context, stretch));
        }
    }
    *phrases = read;
}

/// Gives "until then" the date that was last named.
fn refer_back(phrases: &mut [Phrase]) {
    let mut named = Vec::new();
    for phrase in phrases {
        match phrase.class {
            Class::Dates | Class::Until if !phrase.is(Shade::Then) => {
                named.clone_from(&phrase.marks)
            }
            Class::Until if named.is_empty() => phrase.class = Class::Beyond,
            Class::Until => phrase.marks.extend(
                named.iter().rfind(|it| matches!(it, Mark::Day(_) | Mark::Unit(_))).cloned(),
            ),
            _ => {}
        }
    }
}

/// What stands around a stretch.
struct Context<'a> {
    text: &'a Text<'a>,
    is_near_a_ban: bool,
    /// The text gives an end date elsewhere, so a date in a remark is not meant as one.
    has_an_end: bool,
    /// Only a comma parts it from goods that are ruled out.
    is_in_a_ban: bool,
    ends_sentence: bool,
}

fn is_kept_back(text: &Text, stretch: &[Phrase]) -> bool {
    let span = span_of(stretch);
    let is_plain = |it: &Phrase| it.class.is_goods() || it.class.joins() || it.class.is_quiet();
    let is_own = text.has(&span, "i ill well") && text.has(&span, "myself ourselves");
    is_own && stretch.iter().all(is_plain) && stretch.iter().any(|it| it.class.is_goods())
}

fn sets_a_rule(class: Class) -> bool {
    use Class::*;
    matches!(
        class,
        Sum | Share
            | Orders
            | Quantity
            | Markup
            | Ask
            | Unasked
            | Auto
            | Approver
            | Banned
            | NewShop
    )
}

/// A wish ends where a time or a ban of its own begins: "cheapest option and no toys".
fn wish_length(wish: &[Phrase]) -> usize {
    let marker = wish.iter().position(|it| it.class == Class::Prefer).unwrap_or(0);
    let starts_a_rule = |at: &usize| match wish.get(*at..).unwrap_or_default() {
        [time, ..] if time.class.is_time() => true,
        [and, not, rest @ ..] if and.class == Class::And && not.class == Class::Not => {
            rest.iter().any(|it| it.class.is_goods() || it.class.is_shop())
        }
        _ => false,
    };
    (marker..wish.len()).find(starts_a_rule).unwrap_or(wish.len())
}

/// A wish starts after the last rule in its stretch.
fn wish_start(text: &Text, stretch: &[Phrase], follows_goods: bool) -> Option<usize> {
    let marker = stretch.iter().position(|it| it.class == Class::Prefer)?;
    let is_rule = |it: &Phrase| sets_a_rule(it.class) || it.class == Class::Num;
    let (before, after) = stretch.split_at(marker);
    // "Meal deals" are goods.
    let is_a_name = before.last().is_some_and(|it| it.class.is_goods())
        && text.is(span_of(after).start, "deals specials subs");
    if is_a_name
        || has(stretch, Class::Unless)
        || after.iter().any(is_rule)
        || (has(stretch, Class::Only) && text.has(&span_of(after), "only"))
    {
        return None;
    }
    let is_forbidding = before.iter().rev().skip(1).any(|it| it.class == Class::Not);
    if !before.iter().any(is_rule) && !text.has(&span_of(before), "only") && !is_forbidding {
        // "Buy litter wherever it's cheapest" may be all that says what to buy.
        let goods = before.iter().rposition(|it| it.class.is_goods());
        let is_the_list = !follows_goods
            && !has(before, Class::Quality)
            && !has(before, Class::Not)
            && !text.has(&span_of(before), "is are");
        return Some(goods.filter(|_| is_the_list).map_or(0, |last| last + 1));
    }
    let leads =
        |it: &&Phrase| matches!(it.class, Class::Filler | Class::Buy | Class::Quality | Class::Not);
    Some(marker - before.iter().rev().take_while(leads).count())
}

/// A remark may open a stretch, as in "my son is 12 and can spend $20", or run on at its end.
fn with_asides(context: &Context, stretch: &[Phrase]) -> Vec<Phrase> {
    let is_named = |it: &Phrase| it.class.is_goods() || it.class.is_shop();
    let is_joint = |at: &usize| matches!(stretch.get(*at..at + 2), Some([and, next]) if and.class == Class::And && !is_named(next));
    let is_speaker = |at: &usize| {
        stretch.get(*at).is_some_and(|it| {
            it.class.is_quiet() && context.text.is(it.span.start, "i im ive hes shes theyre")
        })
    };
    let mut openings =
        Vec::from_iter((0..stretch.len()).filter(is_joint).take(4).map(|end| 0..end));
    openings.push(0..stretch.len());
    let endings = (1..stretch.len()).filter(is_speaker).take(2).map(|start| start..stretch.len());
    let mut parts = openings.into_iter().rev().chain(endings);
    let found = parts.find_map(|part| Some((aside(context, stretch.get(part.clone())?)?, part)));
    let mut stretch = stretch.to_vec();
    if let Some((class, part)) = found {
        let words = Vec::from_iter(stretch.drain(part.clone()));
        let named = picked!(words.iter().flat_map(|it| &it.marks), Goods)
            .filter(|it| it.category.is_some());
        let marks = named.cloned().map(Mark::Goods).collect();
        stretch.insert(part.start, Phrase { class, span: span_of(&words), marks });
    }
    stretch
}

/// Whether the words tell a story, or give advice, with nothing in them that a rule is made of.
fn aside(context: &Context, stretch: &[Phrase]) -> Option<Class> {
    use Class::*;
    let Context { text, is_near_a_ban, .. } = *context;
    let span = span_of(stretch);
    let first = stretch.iter().find(|it| it.span.len() > 1 || !text.is(it.span.start, OPENERS))?;
    let is_a_result = text.is(span.start, "so")
        && first.class.is_goods()
        && stretch.iter().any(|it| it.class >= Quality)
        && !has(stretch, Not);
    let is_a_reason = first.class == Because || is_a_result;
    let is_dated = has(stretch, Dates)
        && context.has_an_end
        && (text.has(&span, "is are starts wraps ends") || first.class == Unknown);
    let is_spoken = is_a_reason
        || is_dated
        || matches!(first.class, Person | Noun)
        || (first.class >= Other && text.word(first.span.start).ends_with("ing"))
        || text.is(first.span.start, SPEAKERS);
    let is_about_money = [Buy, Order, Budget].iter().any(|it| has(stretch, *it));
    let is_a_story = is_spoken
        && !(text.is(first.span.start, "that thats this it its") && text.has(&span, "for"))
        && !is_about_money
        && (context.has_an_end || text.has(&span, "ill well this next today"));
    let is_a_condition = text.is(span.start, "if") && !context.ends_sentence;
    let is_personal = is_spoken
        && !text.is(first.span.start, "it its this that thats the let")
        && first.class != Noun
        && !text.has(&span, "want need should must like can may you id please");
    let is_bound = |it: &Phrase| {
        sets_a_rule(it.class)
            || (it.class.is_time() && !(it.class == Dates && is_a_story))
            || it.class.is_shop()
            || matches!(
                it.class,
                PerItem
                    | PerShop
                    | Total
                    | Rail
                    | Unless
                    | Pause
                    | Except
                    | OtherShop
                    | Forever
                    | FreeShipping
                    | Shipping
                    | Tax
                    | Preference
                    | Else
                    | Min
            )
            || (!is_a_reason
                && !is_personal
                && matches!(it.class, Per | PerOrder | Beyond | Max | Over | Under | Extra))
    };
    let goods = Vec::from_iter(picked!(stretch.iter().flat_map(|it| &it.marks), Goods));
    let is_vacuous =
        stretch.iter().all(|it| (it.class.is_quiet() && it.class != When) || it.class.is_break());
    let has_sum = has(stretch, Num)
        && [Buy, Budget, Order, Max, Over, Under, Per].iter().any(|it| has(stretch, *it));
    let is_obliged = (text.has(&span, "must") && !text.is(first.span.start, "i im"))
        || span.clone().any(|at| {
            text.is(at, "has have needs need")
                && text.is(at + 1, "to")
                && text.is(at + 2, "be come")
        });
    let is_free_of = span
        .clone()
        .any(|at| text.is(at, "free") && !text.is(at.wrapping_sub(1), "feel is are for im"));
    let is_binding = is_obliged
        || (is_free_of && !is_near_a_ban)
        || text.has(&span, BINDING)
            && !(is_near_a_ban && is_spoken && !text.has(&span, "only must"));
    // "Let me see the cart before you pay", "my usual stores" and "it's for school things" are rules.
    let is_a_rule = span.clone().any(|at| {
        (text.is(at, "before") && text.is(at + 1, "you it buying paying ordering"))
            || (text.is(at, "usual regular normal approved")
                && text.is(at + 1, "shops stores sellers vendors suppliers"))
            || (text.is(at, "for") && text.is(at + 2, "things stuff items"))
    });
    if is_vacuous
        || is_a_rule
        || is_a_condition
        || has_sum
        || is_binding
        || stretch.iter().any(is_bound)
    {
        return None;
    }
    let negated = stretch.iter().skip_while(|it| it.class != Not);
    let may_forbid = negated.clone().any(|it| {
        it.class.is_goods()
            || matches!(it.class, Order | Anything | Item | Quality)
            || text.is(it.span.start, "buy spend pay use nothing from")
    });
    if is_spoken {
        let is_for = text.is(first.span.start, "this it its thats the") && text.has(&span, "for");
        let is_named = goods.iter().any(|it| it.category.is_some())
            || (!goods.is_empty() && !has(stretch, Other));
        let is_request = is_named
            && !is_a_reason
            && !is_dated
            && (text.has(&span, REQUESTING)
                || has(stretch, Fine)
                || is_for
                || first.class.is_goods()
                || has(stretch, Like)
                || !(text.has(&span, VERBS) || text.after(first.span.start, "let me").is_some()));
        let class = if text.has(&span, "likes love loves")
            || (has(stretch, Quality) && text.has(&span, "like want wants"))
        {
            Wish
        } else {
            Remark
        };
        return (!is_request && (!may_forbid || (is_a_reason && is_near_a_ban))).then_some(class);
    }
    // Advice to the agent is passed on to it. A word or two alone is more likely a condition.
    let is_advice = stretch.iter().any(|it| it.class >= Quality)
        && (stretch.len() > 2 || text.has(&span, "please pls"));
    (is_advice
        && goods
            .iter()
            .all(|it| it.category.is_none() && (has(stretch, Other) || has(stretch, Linking)))
        && ![Num, Anything].iter().any(|it| has(stretch, *it))
        && !stretch.iter().take_while(|it| it.class != When).any(|it| it.class == Not)
        && !context.is_in_a_ban)
        .then_some(Wish)
}
