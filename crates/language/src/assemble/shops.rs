//! Which shops and ways to pay are allowed or denied.

use procura_gate::{Policy, Then, slug_for};

use super::{Draft, cap::Cap};
use crate::{
    clause::{Clause, Kind},
    mark::{Shade, picked},
    notes::{Fix, push_new},
    phrase::Class,
    term::Shop,
};

impl<'a> Draft<'a> {
    pub(super) fn set_shops(
        &mut self,
        policy: &mut Policy,
        spent_on: &[&'a Clause],
        caps: &[Cap<'a>],
    ) {
        let mut lists = Vec::from_iter(spent_on.iter().copied().chain(self.all(&[Kind::From])));
        lists.extend(self.opening_count());
        lists.retain(|list| list.shops().next().is_some());
        let others = self.others(&lists, caps);
        if !lists.is_empty() || others.is_some() || self.any(&[Kind::NoOthers]) {
            lists.extend(self.all(&[Kind::FromToo]));
        } else if let Some(clause) = self.all(&[Kind::FromToo]).next() {
            let is_open = self.any(&[Kind::NotFrom, Kind::AnyOthers, Kind::AskNew])
                || clause.is(Shade::Roughly);
            let verb = if is_open { "does not rule" } else { "rules" };
            self.notes.assume(format!("{} {verb} out other shops.", self.quote(&clause.span)));
            lists.extend(self.all(&[Kind::FromToo]).filter(|_| !is_open));
        }
        lists.dedup_by_key(|it| it.span.clone());
        self.check_ties(&lists, spent_on);
        for clause in
            self.clauses.iter().filter(|clause| !lists.iter().any(|it| it.span == clause.span))
        {
            for shop in clause.shops().filter(|it| it.sellers.is_empty()) {
                self.notes.assume(format!(
                    "{} is taken as a shop, and matched by its name.",
                    self.quote(&shop.span)
                ));
            }
        }
        let mut allow = Vec::new();
        for shop in lists.iter().flat_map(|list| list.shops()) {
            self.check_allowance(shop);
            push_new(&mut allow, self.entry_for(policy, shop));
        }
        for ban in self.all(&[Kind::NotFrom]) {
            for shop in ban.shops() {
                let entry = self.entry_for(policy, shop);
                if let Some(list) = lists
                    .iter()
                    .find(|list| list.shops().any(|it| self.entry_for(policy, it) == entry))
                {
                    self.notes.ask_which(self.text, &ban.span, &list.span);
                }
                self.entries_against(policy, shop)
                    .into_iter()
                    .for_each(|it| push_new(&mut policy.merchants.deny, it));
            }
        }
        match (allow.is_empty(), others.or(self.all(&[Kind::NoOthers]).next())) {
            (true, Some(clause)) => {
                self.cannot("It names no shops that are allowed.", &clause.span)
            }
            (true, None) => {}
            (false, _) => policy.merchants.allow = Some(allow),
        }
        if let Some((open, list)) =
            self.all(&[Kind::AnyOthers]).next().zip(lists.first()).filter(|_| others.is_none())
        {
            let words =
                format!("If {}, should it ask you before using them?", self.quote(&open.span));
            let fixes = vec![
                Fix::reword(self.text, &open.span, "ask me about other shops"),
                Fix::wish(self.text, &list.span),
            ];
            self.ask(words, &open.span, fixes);
        }
        policy.merchants.otherwise = if others.is_some() { Then::Ask } else { Then::Block };
        policy.merchants.ask_when_new = self.any(&[Kind::AskNew]);
        self.set_rails(policy);
    }

    /// The clause that asks about shops outside the list.
    fn others(&mut self, lists: &[&Clause], caps: &[Cap]) -> Option<&'a Clause> {
        let mut others = self.all(&[Kind::AskOthers]).next();
        for clause in self.all(&[Kind::AskElse]) {
            let before = self.before(clause);
            let follows = |other: &Clause| before.is_some_and(|it| it.span == other.span);
            if before.is_some_and(|it| matches!(it.kind, Kind::From | Kind::FromToo))
                || lists.iter().any(|it| follows(it))
            {
                others = Some(clause);
            } else if !caps.iter().any(|cap| follows(cap.clause) && cap.then == Then::Ask) {
                self.cannot("A mandate can ask about named goods, other shops or large sums, but not about all other goods.", &clause.span);
            }
        }
        others
    }

    /// "Books from one shop, spices from another" ties goods to shops, and the two lists can't.
    fn check_ties(&mut self, lists: &[&Clause], spent_on: &[&Clause]) {
        let goods_lists = self.all(&[Kind::Allow]).count()
            + spent_on.iter().filter(|it| it.goods().next().is_some()).count();
        for list in lists {
            let goods = self
                .before(list)
                .filter(|it| it.kind == Kind::Allow && it.span.end >= list.span.start);
            let is_followed = self
                .all(&[Kind::Allow])
                .any(|it| it.span.start == list.span.end && it.has(Class::OnGoods));
            let is_late = goods.is_some_and(|it| it.has(Class::Only) || list.has(Class::Only))
                && self.before(goods.unwrap_or(list)).is_some();
            let is_tied = goods.is_some()
                || (is_followed && lists.len() > 1)
                || list.goods().next().is_some();
            if is_tied
                && (goods_lists > 1
                    || (is_late
                        && !list.has(Class::Buy)
                        && goods.is_some_and(|it| {
                            !it.has(Class::Buy) && self.text.is(it.span.end - 1, "only")
                        })))
            {
                let span = goods.map_or(list.span.start, |it| it.span.start)..list.span.end;
                let shop = list
                    .phrases
                    .iter()
                    .filter(|it| it.class.is_shop())
                    .map(|it| it.span.clone())
                    .reduce(|a, b| a.start..b.end)
                    .unwrap_or(span.clone());
                let label = format!(
                    "allow any shop, and keep {} as a wish that nothing enforces",
                    self.quote(&span)
                );
                let words = format!(
                    "The allowed shops are the same for all goods. What should I do with {}?",
                    self.quote(&span)
                );
                self.ask(
                    words,
                    &span,
                    vec![
                        Fix::cut(self.text, &shop).and_wish(self.text, &span).labelled(label),
                        Fix::cut(self.text, &span),
                    ],
                );
            }
        }
    }

    /// Anyone can open a shop under any name, so only a seller's exact and unshared name allows it.
    fn check_allowance(&mut self, shop: &Shop) {
        let words = self.quote(&shop.span);
        if shop.sellers.is_empty() {
            self.notes.assume(format!("No shop here is called {words}, so nothing can be bought from it. A shop that takes the name later is not allowed either."));
        } else if shop.sellers.len() > 1 || !shop.is_exact {
            let fixes = shop.sellers.iter().map(|seller| {
                let name = crate::scan::one_line(&seller.name);
                Fix::reword(self.text, &shop.span, &seller.slug)
                    .labelled(format!("take {words} as the shop “{name}” ({})", seller.slug))
            });
            self.ask(format!("Which shop is {words}?"), &shop.span, fixes.collect());
        }
    }

    /// A ban or a limit follows the person's words, as well as any seller that resembles them.
    pub(super) fn entries_against(&self, policy: &mut Policy, shop: &Shop) -> Vec<String> {
        if shop.is_exact && shop.sellers.len() == 1 {
            return vec![self.entry_for(policy, shop)];
        }
        let by_name = self.entry_for(policy, &Shop { sellers: Vec::new(), ..shop.clone() });
        [by_name].into_iter().chain(shop.sellers.iter().map(|it| it.slug.clone())).collect()
    }

    /// A seller's slug, or else an entry that bans and limits match by name.
    pub(super) fn entry_for(&self, policy: &mut Policy, shop: &Shop) -> String {
        if let [seller] = shop.sellers.as_slice() {
            return seller.slug.clone();
        }
        let is_domain = shop.name.contains('.')
            && shop.name.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
        let entry = if is_domain { shop.name.to_ascii_lowercase() } else { slug_for(&shop.name) };
        policy.merchants.set_name(&entry, &shop.name);
        entry
    }

    fn set_rails(&mut self, policy: &mut Policy) {
        let mut named = Vec::new();
        picked!(self.all(&[Kind::PayWith]).flat_map(Clause::marks), Rail)
            .for_each(|rail| push_new(&mut named, *rail));
        if !named.is_empty() {
            policy.rails.clone_from(&named);
        }
        for clause in self.all(&[Kind::NotPayWith]) {
            let refused = Vec::from_iter(picked!(clause.marks(), Rail));
            policy.rails.retain(|rail| !refused.contains(&rail));
            if policy.rails.is_empty() || named.iter().any(|rail| refused.contains(&rail)) {
                self.cannot("That leaves no way to pay.", &clause.span);
            }
        }
    }
}
