//! Which goods are allowed or denied.

use procura_gate::{Category, Policy};

use super::{Draft, cap::Cap};
use crate::{
    clause::{Clause, Kind},
    grammar::class_of,
    mark::{Shade, picked},
    notes::{Edit, Fix, push_new},
    phrase::Class,
    scan::listed,
    spelling::is_unknown,
    term::{Goods, Reach},
};

/// Names for many goods, so that allowing one of their category may be an exception to the ban.
const FAMILIES: &str =
    "meat dairy snacks sweets candy treats nuts seafood fish produce fruit spirits games";

const VAGUE_GOODS: &str = "anything stuff things whatever everything bits items";
/// Money "for" one of these is not meant for just anything.
const OCCASIONS: &str = "event events party wedding garden bathroom bedroom renovation remodel makeover reno offsite conference hobby school";

impl<'a> Draft<'a> {
    pub(super) fn set_goods(
        &mut self,
        policy: &mut Policy,
        spent_on: &[&'a Clause],
        caps: &[Cap<'a>],
    ) {
        for clause in self.clauses {
            clause.goods().for_each(|goods| self.check_name(clause, goods));
        }
        let mut lists = Vec::from_iter(spent_on.iter().copied().chain(self.all(&[Kind::Allow])));
        lists.extend(caps.iter().map(|cap| cap.clause).filter(|it| {
            it.kind == Kind::Cap
                && it.has(Class::Only)
                && !it.has(Class::Max)
                && self.text.is(it.span.end - 1, "only")
        }));
        lists.extend(self.opening_count());
        lists.retain(|list| list.goods().next().is_some());
        let bans = Vec::from_iter(
            self.all(&[Kind::Deny, Kind::Except]).filter(|it| it.shops().next().is_none()),
        );
        let mut allowed = Vec::from_iter(lists.iter().flat_map(|list| list.goods()));
        if self.is_closed(&lists, &bans) {
            allowed.extend(self.all(&[Kind::Permit]).flat_map(Clause::goods));
            self.add_limited(&mut allowed, caps);
        }
        let denied = Vec::from_iter(bans.iter().flat_map(|ban| ban.goods()));
        for ban in &bans {
            self.check_ban(ban, &lists, caps);
        }
        self.check_mentions(&allowed, &denied);
        if allowed.is_empty() {
            self.check_purposes();
        }
        let (categories, mut goods) = self.names_of(&allowed);
        let is_included = |name: &String| {
            allowed.iter().any(|it| {
                it.name == *name && it.category.is_some_and(|it| categories.contains(&it))
            })
        };
        goods.retain(|name| !is_included(name));
        policy.categories.allow = Some(categories).filter(|it| !it.is_empty());
        policy.goods.allow = Some(goods).filter(|it| !it.is_empty());
        (policy.categories.deny, policy.goods.deny) = self.names_of(&denied);
        // "Coffee only, no food" leaves the drinks that it allows.
        let spares_drinks = allowed.iter().any(|it| it.category == Some(Category::Beverages))
            && !denied.iter().any(|it| it.categories() == [Category::Beverages]);
        policy.categories.deny.retain(|it| !(spares_drinks && *it == Category::Beverages));
    }

    /// The whole categories among some goods, and the names of the rest.
    pub(super) fn names_of(&mut self, all: &[&Goods]) -> (Vec<Category>, Vec<String>) {
        let (mut categories, mut names) = (Vec::new(), Vec::new());
        all.iter()
            .flat_map(|goods| goods.categories())
            .for_each(|it| push_new(&mut categories, it));
        for goods in all.iter().filter(|it| {
            !matches!(it.reach, Reach::Whole | Reach::Vague)
                && (it.category.is_some() || !self.has_examples(it))
        }) {
            let is_an_example = goods.category.is_none()
                && all.iter().any(|it| {
                    it.reach == Reach::Whole
                        && self.has_examples(it)
                        && self.is_in_one_clause(it, goods)
                });
            // A seller may list video games under software, so a ban keeps their name beside toys.
            let is_alcohol = goods.category == Some(Category::Alcohol)
                && categories.contains(&Category::Alcohol);
            if !is_an_example && !is_alcohol {
                push_new(&mut names, goods.name.clone());
            }
        }
        (categories, names)
    }

    /// "Winter gear (boots, gloves)" is spelt out by its examples.
    fn has_examples(&self, goods: &Goods) -> bool {
        let mut after = self
            .phrases
            .iter()
            .filter(|it| it.span.start >= goods.span.end && !it.class.is_quiet());
        after
            .find(|it| it.class != Class::Comma)
            .is_some_and(|it| matches!(it.class, Class::Like | Class::Colon))
            && after.next().is_some_and(|it| it.class.is_goods())
    }

    fn is_in_one_clause(&self, first: &Goods, later: &Goods) -> bool {
        let allowing = self.clauses.iter().filter(|it| matches!(it.kind, Kind::Allow | Kind::Cap));
        first.span.end <= later.span.start
            && allowing.into_iter().any(|it| {
                it.span.contains(&first.span.start) && it.span.contains(&later.span.start)
            })
    }

    /// Whether the goods that are named are the only ones allowed.
    fn is_closed(&mut self, lists: &[&Clause], bans: &[&Clause]) -> bool {
        let (open, closing) =
            (self.all(&[Kind::Anything]).next(), self.all(&[Kind::NothingElse]).next());
        if let Some((open, list)) = open.zip(lists.first().copied().or(closing)) {
            self.notes.ask_which(self.text, &list.span, &open.span);
        }
        let permit = self.all(&[Kind::Permit]).find(|it| !it.is(Shade::Roughly));
        let says_anything = open.is_some()
            || self.phrases.iter().any(|it| {
                it.class == Class::Anything
                    && !self.clauses.iter().any(|c| {
                        c.kind.is_limit() && c.kind != Kind::Cap && c.span.contains(&it.span.start)
                    })
            });
        match (lists.is_empty(), permit, closing) {
            (false, ..) | (_, Some(_), Some(_)) => true,
            (_, None, Some(closing))
                if !self.any(&[Kind::From, Kind::Cap])
                    || !self.any(&[Kind::From]) && self.text.has(&closing.span, "nothing") =>
            {
                self.cannot("It names no goods that are allowed.", &closing.span);
                false
            }
            (_, Some(permit), _)
                if !says_anything && bans.iter().any(|ban| ban.span.start < permit.span.start) =>
            {
                let fixes = ["Anything else is fine", "Nothing else"].map(Fix::add);
                self.ask(
                    format!("Does {} rule out other goods?", self.quote(&permit.span)),
                    &permit.span,
                    fixes.into(),
                );
                false
            }
            (_, Some(permit), _) if !says_anything => {
                self.notes.assume(format!("{} rules out other goods.", self.quote(&permit.span)));
                true
            }
            _ => false,
        }
    }

    /// "Groceries, and at most $20 on wine" allows some wine.
    fn add_limited(&mut self, allowed: &mut Vec<&'a Goods>, caps: &[Cap<'a>]) {
        let listed = allowed.clone();
        for cap in caps
            .iter()
            .filter(|cap| cap.clause.kind != Kind::Deny && !cap.clause.has(Class::PerItem))
        {
            for goods in &cap.goods {
                let is_outside = goods.category.is_some()
                    && !listed.iter().any(|it| {
                        it.includes(goods)
                            || (it.reach != Reach::Whole && it.category == goods.category)
                    });
                if is_outside {
                    self.notes.assume(format!(
                        "{} may be bought too, within {}.",
                        self.quote(&goods.span),
                        self.quote(&cap.clause.span)
                    ));
                    allowed.push(goods);
                }
            }
        }
    }

    fn check_name(&mut self, clause: &Clause, goods: &Goods) {
        let (text, span, words) = (self.text, &goods.span, self.quote(&goods.span));
        let is_ban = clause.kind.denies();
        let is_alone = clause.goods().count() == 1;
        let without = if is_alone && !clause.has_amount() {
            clause.span.clone()
        } else {
            self.with_its_joint(clause, goods)
        };
        let remove = |label: String| match without == clause.span {
            true => Fix::cut(text, &without).labelled(label),
            false => Fix { label, edits: vec![Edit::Replace(text.bytes(&without), String::new())] },
        };
        let wish = remove(format!(
            "keep {} as a wish that nothing enforces",
            text.quote(if is_ban { &clause.span } else { span })
        ));
        let wish = wish.and_wish(text, &clause.span);
        match goods.reach {
            Reach::Narrow
                if goods.category.is_none() || span.clone().any(|at| is_unknown(text, at)) =>
            {
                self.note_the_words(goods)
            }
            Reach::Whole | Reach::Narrow => {}
            Reach::Qualified(_)
                if !is_ban
                    && clause.goods().any(|it| it.reach == Reach::Whole && it.includes(goods)) => {}
            Reach::Qualified(start)
                if !is_ban
                    && !(span.start..start)
                        .any(|at| class_of(text.word(at)) == Some(Class::Quality)) =>
            {
                self.note_the_words(goods)
            }
            _ if self.has_examples(goods) => {}
            Reach::Vague => {
                let examples = if is_ban {
                    "sweets, crisps or soda"
                } else {
                    "groceries, household goods and toiletries"
                };
                let fixes = vec![
                    Fix::reword(text, span, examples),
                    wish,
                    remove(format!("leave out {}", text.quote(&without))),
                ];
                self.ask(
                    format!("No listing would call itself {words}. Which goods do you mean?"),
                    span,
                    fixes,
                );
            }
            Reach::Qualified(start) => {
                let (quality, plain) = (span.start..start, start..span.end);
                let all = Fix::reword(text, span, text.line(&plain));
                let kept = format!(
                    "make it any {}, and keep {words} as a wish that nothing enforces",
                    text.quote(&plain)
                );
                let fixes = if is_ban {
                    vec![wish, all]
                } else {
                    vec![all.clone().and_wish(text, span).labelled(kept), all]
                };
                self.ask(
                    format!(
                        "I can check for {}, but not for {}. What should I do with {words}?",
                        text.quote(&plain),
                        text.quote(&quality)
                    ),
                    span,
                    fixes,
                );
            }
        }
    }

    fn note_the_words(&mut self, goods: &Goods) {
        self.notes.assume(format!(
            "{} is taken as goods. It covers only listings with those words in their title, so name the things themselves if few would have them.",
            self.quote(&goods.span)
        ));
    }

    /// The goods with the word that ties them to their list or their sum.
    fn with_its_joint(&self, clause: &Clause, goods: &Goods) -> crate::scan::Span {
        let earlier = clause.goods().filter(|it| it.span.end <= goods.span.start).last();
        let later = clause.goods().find(|it| it.span.start >= goods.span.end);
        match (earlier, later) {
            (Some(earlier), _) => earlier.span.end..goods.span.end,
            (_, Some(later)) => goods.span.start..later.span.start,
            _ => {
                goods.span.start
                    - usize::from(listed(self.text.word_before(goods.span.start), "on for"))
                    ..goods.span.end
            }
        }
    }

    fn check_ban(&mut self, ban: &Clause, lists: &[&Clause], caps: &[Cap]) {
        let text = self.text;
        let allowing = lists.iter().copied().chain(self.all(&[Kind::Permit]));
        for other in
            allowing.chain(caps.iter().map(|cap| cap.clause).filter(|it| it.kind != Kind::Deny))
        {
            for (banned, goods) in
                ban.goods().flat_map(|banned| other.goods().map(move |it| (banned, it)))
            {
                let is_kin = other.kind == Kind::Permit
                    && listed(&banned.name, FAMILIES)
                    && goods.reach != Reach::Whole
                    && banned.category == goods.category;
                let is_drink = banned.category == Some(Category::Groceries)
                    && goods.category == Some(Category::Beverages);
                if (banned.includes(goods) && !is_drink) || is_kin {
                    let words = format!(
                        "A ban has no exceptions, so {} would rule out {}. Which one should stay?",
                        text.quote(&ban.span),
                        text.quote(&goods.span)
                    );
                    let unallow =
                        match other.has_amount() && lists.iter().any(|it| it.span == other.span) {
                            true => Fix::reword(text, &goods.span, "anything"),
                            false => Fix::cut(text, &other.span),
                        };
                    self.notes.ask(
                        text,
                        words,
                        &[&ban.span, &goods.span],
                        vec![unallow, Fix::cut(text, &ban.span)],
                    );
                }
            }
        }
        // "No alcohol, groceries" more likely names what to buy than a second thing to avoid.
        let named = Vec::from_iter(ban.goods());
        let is_afterthought = named.len() == 2 && ban.has(Class::Comma) && ban.has(Class::And);
        let is_open = (!lists.is_empty() && !is_afterthought)
            || ban.kind == Kind::Except
            || ban.has(Class::Or)
            || ban.has(Class::Colon)
            || text.has(&ban.span, ":");
        let is_short = named.len() == 2 && ban.has(Class::Comma);
        let doubtful = named.iter().skip(1).find(|it| is_short || it.categories().len() > 1);
        if let Some(goods) = doubtful.filter(|_| !is_open) {
            let fixes = ["; no", "; only"].map(|lead| {
                Fix::reword(text, &goods.span, format!("{lead} {}", text.line(&goods.span)))
            });
            self.ask(
                format!("Is {} ruled out too, or is it what to buy?", text.quote(&goods.span)),
                &goods.span,
                fixes.into(),
            );
        }
    }

    /// "For the garden" names no goods, so it limits nothing.
    fn check_purposes(&mut self) {
        let text = self.text;
        for noun in self.phrases.iter().filter(|it| {
            it.class == Class::Noun
                || it.class == Class::Person && text.is(it.span.end - 1, "school")
        }) {
            let Some(start) =
                (noun.span.end.saturating_sub(4)..noun.span.end).find(|at| text.is(*at, "for on"))
            else {
                continue;
            };
            let span = start..noun.span.end;
            if text.is(start.wrapping_sub(1), VAGUE_GOODS) || text.is(noun.span.end - 1, OCCASIONS)
            {
                let span =
                    start - usize::from(text.is(start.wrapping_sub(1), VAGUE_GOODS))..span.end;
                let lead = if span.start == start { "on " } else { "" };
                let label = format!(
                    "allow any goods, and keep {} as a wish that nothing enforces",
                    text.quote(&span)
                );
                let fixes = vec![
                    Fix::reword(text, &span, format!("{lead}anything"))
                        .and_wish(text, &span)
                        .labelled(label),
                    Fix::reword(text, &span, format!("{lead}household goods")),
                ];
                self.ask(
                    format!(
                        "A listing does not say what it is for. Which goods do you mean by {}?",
                        text.quote(&span)
                    ),
                    &span,
                    fixes,
                );
            } else {
                self.notes
                    .assume(format!("{} names no goods, so any may be bought.", text.quote(&span)));
            }
        }
    }

    /// "I'll get the wine" is harmless only if the rules already say what happens to wine.
    fn check_mentions(&mut self, allowed: &[&Goods], denied: &[&Goods]) {
        let text = self.text;
        for remark in self.phrases.iter().filter(|it| it.class == Class::Remark) {
            let is_own = text.has(
                &remark.span,
                "buy buys buying get gets handle care pay does already myself hate hates",
            );
            let is_settled = |goods: &&Goods| {
                let is_allowed = allowed.iter().any(|it| it.includes(goods));
                let is_harmful = text.has(&remark.span, "allergic allergy allergies intolerant");
                denied.iter().any(|it| it.includes(goods))
                    || !is_harmful && (!allowed.is_empty() && !(is_allowed && is_own))
            };
            if let Some(goods) = picked!(&remark.marks, Goods).find(|it| !is_settled(it)) {
                let (span, name) = (&remark.span, text.line(&goods.span));
                let fixes = vec![
                    Fix::wish(text, span),
                    Fix::reword(text, span, format!("no {name}")),
                    Fix::reword(text, span, format!("only {name}")),
                ];
                self.ask(
                    format!("Is {} a rule about {}?", text.quote(span), text.quote(&goods.span)),
                    span,
                    fixes,
                );
            }
        }
    }
}
