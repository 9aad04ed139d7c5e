//! Who must approve, and above which amount. Only someone whom the writer shares a budget with can
//! be named. A role, a stranger or a bare number of people is a question.

use procura_gate::{Approval, Approver, Policy};

use super::Draft;
use crate::{
    clause::{Clause, Kind},
    mark::picked,
    notes::Fix,
    phrase::{Class, Phrase},
    scan::Span,
    term::colleagues,
};

/// What may lead a name. "@" is scanned as "at".
const ARTICLES: &str = "the my our at";
const ONLY_TELLING: &str =
    "tell text ping call message email notify alert warn ring whatsapp slack dm msg phone";
/// With "ask only me", that makes three choices.
const MAX_SUGGESTED: usize = 2;
const MAX_IN_A_SUGGESTION: usize = 6;

impl<'a> Draft<'a> {
    /// Each with the words that say it.
    pub(super) fn approvals(&mut self) -> Vec<(Approval, Span)> {
        let clauses = self.all(&[Kind::Approver]);
        clauses.filter_map(|clause| Some((self.approval(clause)?, clause.span.clone()))).collect()
    }

    /// The approval with the highest amount applies, so a higher "ask me" becomes one too.
    pub(super) fn set_approvals(&mut self, policy: &mut Policy, approvals: Vec<(Approval, Span)>) {
        let mut kept: Vec<(Approval, Span)> = Vec::new();
        for (approval, span) in approvals {
            match kept.iter().find(|it| it.0.above_cents == approval.above_cents) {
                Some((same, _)) if *same == approval => {}
                Some((_, earlier)) => self.notes.ask_which(self.text, earlier, &span),
                None => kept.push((approval, span)),
            }
        }
        kept.sort_by_key(|it| it.0.above_cents);
        policy.approvals = kept.iter().map(|it| it.0.clone()).collect();
        let Some((lowest, span)) = kept.first() else { return };
        let Some(above_cents) = policy.ask_above_cents.filter(|it| *it >= lowest.above_cents)
        else {
            return;
        };
        let is_taken = kept.iter().any(|it| it.0.above_cents == above_cents);
        let me = self.people().find(|it| it.is_me).filter(|_| !is_taken);
        let mut asks_me = self.all(&[Kind::Ask]).filter(|it| !it.names_things());
        match (asks_me.next(), me) {
            (Some(_), Some(me)) => {
                policy.approvals.push(Approval {
                    above_cents,
                    need: 1,
                    approvers: vec![me.keys.clone()],
                });
            }
            // "Up to $500 without asking, and above that Sam."
            (None, _) if above_cents == lowest.above_cents => {}
            (clause, _) => {
                let other = clause.or(self.all(&[Kind::Free, Kind::AskElse]).next());
                self.notes.ask_which(self.text, span, other.map_or(span, |it| &it.span));
            }
        }
    }

    fn approval(&mut self, clause: &Clause) -> Option<Approval> {
        let (text, phrase) = (self.text, clause.first(Class::Approver)?);
        let words = self.quote(&phrase.span);
        if !self.is_about_size(clause, phrase) {
            let question = format!(
                "Someone else can be asked about every purchase, or about those above an amount. Should it ask you, in place of {words}?"
            );
            self.ask(question, &phrase.span, self.asking_me(clause, phrase));
            return None;
        }
        let edges = Vec::from_iter(picked!(&phrase.marks, Edge).copied());
        let spans = edges.chunks_exact(2).filter_map(|it| Some(*it.first()?..*it.last()?));
        let named = Vec::from_iter(spans.map(|span| self.person(clause, phrase, &span)));
        let mut named: Vec<&Approver> = named.into_iter().collect::<Option<_>>()?;
        let has = |words| text.has(&phrase.span, words);
        let count = picked!(&phrase.marks, Count).next().copied();
        let is_one_of_a_pair = named.len() == 1 && has("or and both either");
        if named.is_empty() || is_one_of_a_pair || (has("or") && has("and both")) {
            self.ask_who(clause, phrase, count.unwrap_or(if has("either one or") { 1 } else { 2 }));
            return None;
        }
        named.sort_by_key(|it| &it.name);
        named.dedup();
        let all = u32::try_from(named.len()).ok()?;
        let need = count.unwrap_or(if has("or either") { 1 } else { all });
        if !(1..=all).contains(&need) {
            self.ask_who(clause, phrase, need);
            return None;
        }
        let above_cents = match clause.sums().next() {
            // "$500 or more" includes $500.
            Some(sum) => (self.cents(sum)? - i64::from(!clause.has(Class::Over))).max(0),
            None => 0,
        };
        Some(Approval {
            above_cents,
            need,
            approvers: named.iter().map(|it| it.keys.clone()).collect(),
        })
    }

    /// Whether it asks, and about nothing but the size of one purchase.
    fn is_about_size(&self, clause: &Clause, phrase: &Phrase) -> bool {
        use Class::*;
        let has = |words| self.text.has(&phrase.span, words);
        let only_tells = has(ONLY_TELLING) && !has("first beforehand advance");
        let is_narrowed = clause.names_things()
            || [Per, PerItem, PerShop, Each, Item, Total, Shipping, Tax, Share]
                .iter()
                .any(|it| clause.has(*it));
        // With no amount, the words next to it or another rule about asking may say when.
        let ends = |it: Option<&Phrase>| it.is_none_or(|it| it.class.is_punctuation());
        let loud = || self.phrases.iter().filter(|it| !it.class.is_quiet());
        let stands_alone = ends(loud().rfind(|it| it.span.end <= phrase.span.start))
            && ends(loud().find(|it| it.span.start >= phrase.span.end))
            && !clause.has(When)
            && self.all(&[Kind::Approver]).count() == 1
            && !self.clauses.iter().any(|it| it.kind.asks() || it.kind == Kind::Free);
        let is_general = stands_alone || self.text.has(&clause.span, "always every");
        !only_tells
            && !is_narrowed
            && clause.has(Not) == has("without")
            && (clause.has_amount() || is_general)
    }

    /// The one person whom these words mean. Otherwise it asks.
    fn person(&mut self, clause: &Clause, phrase: &Phrase, span: &Span) -> Option<&'a Approver> {
        let (text, setting) = (self.text, self.setting);
        let start = span.clone().find(|at| !text.is(*at, ARTICLES)).unwrap_or(span.start);
        let meant = match text.is(start, "me i myself") {
            true => setting.people.iter().filter(|it| it.is_me).collect(),
            false => {
                let found = colleagues(text, start, &setting.people);
                found.filter(|(end, _)| *end == span.end).map(|it| it.1).unwrap_or_default()
            }
        };
        let span = &(start - usize::from(text.is(start.wrapping_sub(1), ARTICLES))..span.end);
        let words = self.quote(span);
        let (question, mut suggested) = match meant[..] {
            [one] if !one.keys.is_empty() => return Some(one),
            // Nobody is known, so the other name gets the question.
            [] if text.is(start, "me i myself") && setting.people.is_empty() => return None,
            [_] => (
                format!("An approver needs a passkey, and {words} has none. Who should be asked?"),
                Vec::new(),
            ),
            [] => (
                format!(
                    "Who is {words}? An approver must be you, or someone whom you share a budget with. Write their name."
                ),
                self.people().filter(|it| !it.is_me && !self.mentions(clause, it)).collect(),
            ),
            _ => (format!("{words} could mean several people. Which one?"), meant),
        };
        suggested.truncate(MAX_SUGGESTED);
        let ending = if text.written(span).contains(['\'', '’']) { "'s" } else { "" };
        let fixes =
            suggested.iter().map(|it| Fix::reword(text, span, format!("{}{ending}", it.name)));
        let fixes = fixes.chain(self.asking_me(clause, phrase)).collect();
        self.ask(question, span, fixes);
        None
    }

    fn ask_who(&mut self, clause: &Clause, phrase: &Phrase, need: u32) {
        let mentioned = Vec::from_iter(self.people().filter(|it| {
            it.is_me || self.all(&[Kind::Approver]).any(|clause| self.mentions(clause, it))
        }));
        let mut groups = vec![mentioned, self.people().collect()];
        groups.dedup();
        groups.retain(|it| {
            (need.max(2) as usize..=MAX_IN_A_SUGGESTION).contains(&it.len()) && need > 0
        });
        let fixes = groups.into_iter().map(|mut group| {
            group.sort_by_key(|it| !it.is_me);
            let names = group.iter().map(|it| if it.is_me { "me" } else { &it.name });
            self.asking(clause, phrase, &Approval::in_words(need, &Vec::from_iter(names)))
        });
        let fixes = fixes.chain(self.asking_me(clause, phrase)).collect();
        let question = format!(
            "Whom does {} mean? Name them, as in “ask any 2 of me, Sam and Kim”. Each must share a budget with you.",
            self.quote(&phrase.span)
        );
        self.ask(question, &phrase.span, fixes);
    }

    fn asking_me(&self, clause: &Clause, phrase: &Phrase) -> Vec<Fix> {
        let (only_me, wish) = (self.asking(clause, phrase, "me"), self.quote(&clause.span));
        vec![
            only_me
                .clone()
                .labelled(format!("ask only me, in place of {}", self.quote(&phrase.span))),
            only_me
                .and_wish(self.text, &clause.span)
                .labelled(format!("ask only me, and keep {wish} as a wish that nothing enforces")),
        ]
    }

    fn asking(&self, clause: &Clause, phrase: &Phrase, who: &str) -> Fix {
        let verb = if clause.has(Class::Not) { "without asking" } else { "ask" };
        let space = if self.text.gap_before(phrase.span.start) == Some("") { " " } else { "" };
        let label = format!("change {} to “{verb} {who}”", self.quote(&phrase.span));
        Fix::reword(self.text, &phrase.span, format!("{space}{verb} {who}")).labelled(label)
    }

    /// Those who could approve.
    fn people(&self) -> impl Iterator<Item = &'a Approver> + use<'a> {
        self.setting.people.iter().filter(|it| !it.keys.is_empty())
    }

    fn mentions(&self, clause: &Clause, person: &Approver) -> bool {
        let person = std::slice::from_ref(person);
        clause.span.clone().any(|at| colleagues(self.text, at, person).is_some())
    }
}
