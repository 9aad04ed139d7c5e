//! Questions about words that no clause accounts for.

use crate::{
    notes::{Edit, Fix, Notes},
    phrase::{Class, Phrase, has, span_of},
    scan::{Span, Text},
};

/// Trigger words, each list with the reason that it gets. The first match wins.
const REASONS: &[(&str, &str)] = &[
    (
        "roll rolls rollover carry carries carryover unused unspent leftover",
        "Money that is not spent does not carry over.",
    ),
    (
        "notify alert alerts warn remind summary report",
        "A mandate can make a purchase wait for you, but sends no alerts.",
    ),
    (
        "rated rating ratings reviews stars verified trusted reputable",
        "A mandate can name shops, but can't check their standing.",
    ),
    ("tax taxes vat gst shipping", "Every limit counts tax and shipping."),
    (
        "recurring subscribe repeat duplicate duplicates",
        "A mandate limits orders, and neither places nor compares them.",
    ),
    ("if unless when whenever while", "A mandate can't hold that condition."),
];

/// Hours that people name without a clock, and one fair reading of each.
const HOURS: &[(&str, &str, &str)] =
    &[("at", "night", "from 10pm to 7am"), ("late", "night", "from 10pm to 7am")];

pub fn ask_about(text: &Text, phrases: &[Phrase], strays: &[usize], notes: &mut Notes) {
    let mut done = 0;
    for &place in strays {
        if place < done {
            continue;
        }
        let around = stretch_around(text, phrases, place);
        let start = around.start.max(done);
        done = around.end.max(place + 1);
        let own =
            strays.iter().filter(|it| (start..done).contains(it)).filter_map(|it| phrases.get(*it));
        ask(text, phrases.get(start..done).unwrap_or_default(), &Vec::from_iter(own), notes);
    }
}

fn ask(text: &Text, stretch: &[Phrase], strays: &[&Phrase], notes: &mut Notes) {
    let span = span_of(stretch);
    let odd = Vec::from_iter(strays.iter().filter(|it| it.class >= Class::Prefer));
    let words = odd
        .first()
        .zip(odd.last())
        .map_or(span.clone(), |(first, last)| first.span.start..last.span.end);
    let reason = match REASONS.iter().find(|(triggers, _)| text.has(&span, triggers)) {
        Some((_, reason)) => (*reason).to_owned(),
        None if has(stretch, Class::Quality) => {
            "I can check amounts, goods, shops and times, but not qualities.".to_owned()
        }
        None if words == span => "I can't make a rule of this.".to_owned(),
        None => format!("I can't place {}.", text.quote(&words)),
    };
    let mut fixes = Vec::from_iter(named_hours(text, &span));
    fixes.extend(unknown_name(text, strays));
    let whole = || vec![Fix::wish(text, &span), Fix::cut(text, &span)];
    fixes.extend(without_the_tail(text, stretch, strays).unwrap_or_else(whole));
    let question = format!("{reason} What should I do with {}?", text.quote(&span));
    notes.ask(text, question, &[&span], fixes);
}

/// The phrases between two breaks, with the rest of any list that they end in. Left behind, that
/// list would read as an allowance.
fn stretch_around(text: &Text, phrases: &[Phrase], place: usize) -> Span {
    let class = |at: usize| phrases.get(at).map_or(Class::Stop, |it| it.class);
    let is_name = |at: usize| {
        class(at).is_goods()
            || class(at).is_shop()
            || matches!(class(at), Class::Unknown | Class::Person | Class::Noun)
    };
    let has_sum_before = |at: usize| {
        (0..at).rev().take_while(|at| !class(*at).is_break()).any(|at| class(at).is_amount())
    };
    let parts = |at: usize| match class(at) {
        Class::And => {
            !is_name(at + 1)
                && (has_sum_before(at)
                    || matches!(class(at + 1), Class::Not | Class::Ask | Class::Sum | Class::Max))
        }
        Class::Colon => has_sum_before(at),
        class => class.is_break(),
    };
    let start = place - (0..place).rev().take_while(|at| !parts(*at)).count();
    let next_break =
        |from: usize| (from..phrases.len()).find(|at| parts(*at)).unwrap_or(phrases.len());
    let mut end = next_break(place + 1);
    while class(end) == Class::Comma {
        let more = end + 1..next_break(end + 1);
        let is_list =
            more.clone().all(|at| is_name(at) || class(at).joins() || class(at) == Class::Filler);
        // A condition governs the clause after it.
        let is_governed = end == next_break(place + 1)
            && phrases.get(start).is_some_and(|it| text.is(it.span.start, "if when unless while"));
        if more.is_empty() || !(is_governed || (is_list && more.clone().any(is_name))) {
            break;
        }
        end = more.end;
    }
    start..end
}

/// Keeps a limit that has words after it, or just before it, which were not understood.
fn without_the_tail(text: &Text, stretch: &[Phrase], strays: &[&Phrase]) -> Option<Vec<Fix>> {
    let (span, first, last) = (span_of(stretch), strays.first()?, strays.last()?);
    let sum = stretch.iter().find(|it| matches!(it.class, Class::Sum | Class::Num))?;
    let is_lead = |it: &&Phrase| {
        it.span.end <= first.span.start && !it.class.is_quiet() && !it.class.is_break()
    };
    let (kept, dropped) = match stretch.iter().rfind(is_lead) {
        Some(lead) if lead.span.end >= sum.span.end => {
            (span.start..lead.span.end, lead.span.end..span.end)
        }
        _ if last.span.end <= sum.span.start && has(stretch, Class::Per) => {
            (last.span.end..span.end, span.start..last.span.end)
        }
        _ => return None,
    };
    let label = format!(
        "enforce only {}, and keep {} as a wish that nothing enforces",
        text.quote(&kept),
        text.quote(&dropped)
    );
    let edits = vec![Edit::Replace(text.bytes(&span), text.written(&kept).to_owned())];
    let wish = Fix { label, edits };
    let cut = wish.clone().labelled(format!(
        "enforce only {}, and leave out {}",
        text.quote(&kept),
        text.quote(&dropped)
    ));
    Some(vec![wish.and_wish(text, &dropped), cut])
}

/// "Zorp only" may name a shop or goods.
fn unknown_name(text: &Text, strays: &[&Phrase]) -> Vec<Fix> {
    match strays {
        [name]
            if name.class == Class::Unknown
                && text.is(name.span.end, "only")
                && text.is_capitalised(name.span.start) =>
        {
            ["from", "buy"]
                .map(|lead| {
                    Fix::reword(text, &name.span, format!("{lead} {}", text.line(&name.span)))
                })
                .into()
        }
        _ => Vec::new(),
    }
}

fn named_hours(text: &Text, span: &Span) -> Option<Fix> {
    span.clone().find_map(|at| {
        let (.., words) = HOURS
            .iter()
            .find(|(first, second, _)| text.is(at, first) && text.is(at + 1, second))?;
        Some(Fix::reword(text, &(at..at + 2), *words))
    })
}
