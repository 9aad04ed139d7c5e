//! Chooses the budget among the caps. The others stay as limits inside it.

use procura_gate::{Budget, Period, Then};

use super::{
    Draft,
    cap::{Cap, Most, Window},
};
use crate::{
    clause::{Clause, Kind},
    notes::Fix,
    phrase::Class,
    term::{Length, Unit},
};

impl<'a> Draft<'a> {
    /// The budget, and the clauses whose goods and shops are what it is for.
    pub(super) fn budget(&mut self, caps: &mut Vec<Cap<'a>>) -> Option<(Budget, Vec<&'a Clause>)> {
        self.multiply_out(caps);
        self.fill_in(caps);
        self.is_clear()?;
        let is_sum = |cap: &Cap| {
            cap.cents().is_some() && cap.hours() > 0 && cap.charge.is_none() && !cap.each_shop
        };
        if !caps.iter().any(|cap| is_sum(cap) && cap.then == Then::Block) {
            // "$100 a week without asking" is the budget if there is no other.
            let free = caps.iter_mut().filter(|cap| is_sum(cap) && cap.clause.kind == Kind::Free);
            if let Some(cap) =
                free.max_by_key(|cap| cap.hours()).filter(|_| !self.any(&[Kind::AskElse]))
            {
                cap.then = Then::Block;
            }
        }
        let sums = Vec::from_iter(
            caps.iter().filter(|cap| is_sum(cap) && cap.then == Then::Block).cloned(),
        );
        let is_personal = |cap: &&Cap| {
            !cap.is_scoped()
                && (cap.clause.has(Class::Person) || self.text.is(cap.clause.span.end - 1, "me"))
        };
        if let Some(second) = sums.iter().filter(is_personal).nth(1) {
            self.cannot("A mandate has one budget, whoever it is spent for.", &second.clause.span);
        }
        let overall =
            sums.iter().filter(|cap| !cap.is_scoped()).rev().max_by_key(|cap| cap.hours());
        let mut pots: Vec<&Cap> = Vec::new();
        for cap in sums.iter().filter(|cap| cap.is_scoped()) {
            if !pots.iter().any(|pot| self.is_part_of(cap, pot)) {
                pots.push(cap);
            }
        }
        let outgrows = |pot: &&Cap, overall: &Cap| {
            pot.hours() > overall.hours() && pot.cents() > overall.cents()
        };
        let total = pots.iter().filter_map(|pot| pot.cents()).fold(0, i64::saturating_add);
        let (head, cents) = match (overall, pots.as_slice()) {
            (Some(overall), _) if !pots.first().is_some_and(|pot| outgrows(pot, overall)) => {
                let is_split = pots.len() > 1 && Some(total) == overall.cents();
                let leads = |pot: &&Cap| {
                    pot.clause.span.start < overall.clause.span.start
                        && !self.is_worded_as_a_cap(pot)
                };
                if !is_split && !pots.first().is_some_and(leads) {
                    pots.clear();
                }
                if let Some(extra) = sums.iter().find(|cap| self.is_extra(cap)) {
                    self.cannot(
                        "Every sum counts toward the one budget, and none comes on top of it.",
                        &extra.clause.span,
                    );
                }
                (overall, overall.cents()?)
            }
            (_, [first, rest @ ..]) if rest.iter().all(|pot| pot.window == first.window) => {
                (*first, total)
            }
            _ => return self.ask_for_a_budget(&pots, caps),
        };
        // "Max 600 rupees each, and 10 a month" counts orders.
        let is_named = |cap: &Cap| cap.clause.has(Class::Sum);
        if !is_named(head)
            && caps.iter().any(|cap| is_named(cap) && cap.cents() > Some(cents))
            && let Some(sum) = head.clause.sums().next()
        {
            let fixes =
                ["orders", self.currency.code()].map(|it| Fix::extend(self.text, &sum.span, it));
            self.ask(
                format!("Is the number in {} money or a count?", self.quote(&head.clause.span)),
                &sum.span,
                fixes.into(),
            );
        }
        let is_shared = head.is_scoped() && pots.len() > 1;
        if is_shared {
            self.notes
                .assume(format!("The budget is the sum of its parts, {}.", self.in_words(cents)));
        }
        let budget = Budget { amount_cents: cents, period: self.period_of(head)? };
        let is_head =
            |cap: &Cap| std::ptr::eq(cap.clause, head.clause) && cap.window == head.window;
        caps.retain(|cap| {
            !is_head(cap) || is_shared || matches!(cap.window, Some(Window::Rolling(_)))
        });
        for cap in caps.iter().filter(|cap| !is_head(cap)) {
            self.check_within(cap, head, cents);
        }
        Some((budget, pots.iter().map(|pot| pot.clause).collect()))
    }

    /// "Once a week, $60 at most" is $60 a week, if no sum says otherwise.
    fn multiply_out(&mut self, caps: &mut Vec<Cap<'a>>) -> Option<()> {
        let mut sums = caps
            .iter()
            .filter(|cap| cap.cents().is_some() && cap.then == Then::Block && cap.charge.is_none());
        let (each, None) = (sums.next()?, sums.next()) else { return None };
        let pace = caps
            .iter()
            .find(|cap| cap.then == Then::Block && cap.cents().is_none() && cap.hours() > 0)?;
        let Most::Orders(orders) = pace.most else { return None };
        let is_per_order = each.window == Some(Window::Purchase)
            || (each.window.is_none() && orders == 1 && pace.window != Some(Window::Life));
        let cents = each.cents()?.checked_mul(orders.into()).filter(|_| is_per_order)?;
        if orders > 1 {
            let per = pace
                .clause
                .first(Class::Per)
                .map_or("in total".to_owned(), |it| self.text.line(&it.span));
            let fix = Fix::add(format!("Spend up to {} {per}", self.in_words(cents)));
            self.notes.ask(self.text, "How much may your agent spend in all?", &[], vec![fix]);
        }
        let (pace_words, each_words) =
            (self.quote(&pace.clause.span), self.quote(&each.clause.span));
        self.notes.assume(format!(
            "The budget is {}, from {pace_words} and {each_words}.",
            self.in_words(cents)
        ));
        let budget = Cap { most: Most::Cents(cents), window: pace.window, ..each.clone() };
        caps.retain(|cap| cap.window.is_some());
        caps.push(budget);
        Some(())
    }

    /// Gives a share its amount, and a bare sum its period.
    fn fill_in(&mut self, caps: &mut Vec<Cap<'a>>) {
        let is_bounded = self
            .clauses
            .iter()
            .filter(|it| it.kind != Kind::Closed)
            .flat_map(Clause::times)
            .any(|it| matches!(it.class, Class::Dates | Class::Until | Class::Lasting));
        // "Find me a coat under $200" is one purchase.
        if let [cap] = caps.as_mut_slice()
            && let [goods] = cap.goods.as_slice()
            && cap.then == Then::Block
            && matches!(cap.window, None | Some(Window::Item))
            && self.text.has(&(cap.clause.span.start..goods.span.start), "a an")
            && !cap.clause.has(Class::Not)
        {
            let once = Cap { most: Most::Orders(1), window: Some(Window::Life), ..cap.clone() };
            cap.window = None;
            caps.push(once);
        }
        let is_single =
            caps.iter().any(|cap| cap.most == Most::Orders(1) && cap.window == Some(Window::Life));
        let opening =
            self.clauses.iter().find_map(|it| it.goods().next().filter(|_| !it.kind.denies()));
        let is_one_off = opening.is_some_and(|it| {
            self.text.has(&(it.span.start.saturating_sub(2)..it.span.start), "a an")
        });
        let mut latest = caps.iter().find(|cap| cap.hours() > 0 && cap.cents().is_some()).cloned();
        for cap in caps {
            let words = self.quote(&cap.clause.span);
            if let Most::Percent(percent) = cap.most {
                match latest
                    .as_ref()
                    .and_then(Cap::cents)
                    .filter(|_| cap.is_scoped() && percent <= 100)
                {
                    Some(whole) => cap.most = Most::Cents(whole * i64::from(percent) / 100),
                    None => self.cannot(
                        "A share needs a sum before it, and goods to go on.",
                        &cap.clause.span,
                    ),
                }
            }
            let is_first = latest.as_ref().is_none_or(|it| {
                it.clause.span.start > cap.clause.span.start && it.cents() < cap.cents()
            });
            if cap.window.is_some() {
            } else if (is_bounded || is_single || is_one_off) && is_first {
                self.notes.assume(format!("{words} is the total, and does not renew."));
                cap.window = Some(Window::Life);
            } else if let Some(whole) = latest
                .as_ref()
                .filter(|_| (cap.is_scoped() || cap.each_shop) && !self.may_amend(cap))
                .filter(|it| !it.is_scoped() || it.clause.span.start < cap.clause.span.start)
            {
                self.notes.assume(format!(
                    "{words} is for the same period as {}.",
                    self.quote(&whole.clause.span)
                ));
                cap.window = whole.window;
            } else {
                self.ask_how_often(cap, latest.is_some());
                continue;
            }
            if cap.hours() > 0 && cap.cents().is_some() && (latest.is_none() || !cap.is_scoped()) {
                latest = Some(cap.clone());
            }
        }
    }

    fn ask_how_often(&mut self, cap: &Cap, has_budget: bool) {
        let Some(sum) = cap.clause.sums().next() else { return };
        let periods = if has_budget {
            ["per order", "per item", "in total"]
        } else {
            ["a month", "a week", "in total"]
        };
        let mut fixes = Vec::from(periods.map(|period| Fix::extend(self.text, &sum.span, period)));
        if has_budget && cap.clause.times().next().is_some() {
            fixes =
                vec![Fix::wish(self.text, &cap.clause.span), Fix::cut(self.text, &cap.clause.span)];
        }
        let what = if has_budget { "What does it limit" } else { "How often is it" };
        self.ask(
            format!("{} has no period. {what}?", self.quote(&cap.clause.span)),
            &cap.clause.span,
            fixes,
        );
    }

    /// In "ask me above $40. For gifts, $80" the second sum is no budget for gifts.
    fn may_amend(&self, cap: &Cap) -> bool {
        let is_per_order = |it: &Clause| {
            it.has_amount() && (it.kind.asks() || it.has(Class::PerOrder) || it.has(Class::PerItem))
        };
        self.before(cap.clause).is_some_and(is_per_order) && !self.is_worded_as_a_cap(cap)
    }

    fn is_worded_as_a_cap(&self, cap: &Cap) -> bool {
        [Class::Max, Class::Over, Class::Under, Class::Share].iter().any(|it| cap.clause.has(*it))
    }

    /// Whether the words before the sum, back to the clause before, hold a phrase of this class.
    fn is_led_by(&self, cap: &Cap, class: Class) -> bool {
        let reach = self.before(cap.clause).map_or(0, |it| it.span.end)..cap.clause.span.end;
        self.phrases.iter().any(|it| it.class == class && reach.contains(&it.span.start))
    }

    fn is_extra(&self, cap: &Cap) -> bool {
        let start = cap.clause.span.start;
        cap.clause.has(Class::Extra) || (start > 0 && self.text.is(start - 1, "plus"))
    }

    /// Whether a sum on some goods comes out of an earlier one, and is not added to it.
    fn is_part_of(&self, cap: &Cap, pot: &Cap) -> bool {
        let is_among = |goods| pot.goods.iter().any(|it| it.includes(goods));
        let is_subset = cap.goods.iter().all(|it| is_among(it))
            && (!cap.goods.is_empty()
                || pot.shops.is_empty()
                || cap.shops.iter().all(|shop| pot.shops.iter().any(|it| it.name == shop.name)));
        let is_smaller = cap.cents() < pot.cents()
            && self.is_worded_as_a_cap(cap)
            && !self.is_worded_as_a_cap(pot);
        !self.is_extra(cap)
            && cap.clause.span != pot.clause.span
            && cap.hours() <= pot.hours().saturating_mul(5)
            && (self.is_led_by(cap, Class::OfIt) || is_subset || is_smaller)
    }

    fn period_of(&mut self, head: &Cap) -> Option<Period> {
        let (Some(Window::Every(length)) | Some(Window::Rolling(length))) = head.window else {
            return Some(Period::Once);
        };
        if length.period().is_none() {
            // A window of any length can slide inside a budget that is large enough for it.
            let units = [Unit::Day, Unit::Week, Unit::Month, Unit::Year];
            let mut fixes = Vec::new();
            let per = self
                .phrases
                .iter()
                .find(|it| it.class == Class::Per && it.length() == Some(length))?;
            for unit in units
                .map(|unit| Length { times: 1, unit })
                .iter()
                .filter(|it| it.hours() > length.hours())
                .take(2)
            {
                fixes.push(Fix::reword(self.text, &per.span, unit.period()?.each()));
            }
            fixes.push(Fix::reword(self.text, &per.span, "in total"));
            let words = format!(
                "A budget can't renew {}. It runs by the hour, day, week, fortnight, month, quarter or year, or in total. Which is it?",
                self.quote(&per.span)
            );
            self.ask(words, &per.span, fixes);
        }
        length.period()
    }

    fn check_within(&mut self, cap: &Cap, head: &Cap, budget_cents: i64) {
        let (text, span) = (self.text, &cap.clause.span);
        let Some(cents) = cap.cents().filter(|_| cap.hours() > 0 && cap.hours() <= head.hours())
        else {
            return;
        };
        let is_rival = cap.hours() == head.hours()
            && !cap.is_scoped()
            && !cap.each_shop
            && cap.charge.is_none()
            && matches!(cap.window, Some(Window::Rolling(_)))
                == matches!(head.window, Some(Window::Rolling(_)));
        if cap.then == Then::Ask && cents >= budget_cents {
            self.cannot(
                "The budget is a hard limit, which can't be passed even after asking.",
                span,
            );
        } else if cap.then == Then::Block && is_rival && cents != budget_cents {
            self.notes.ask_which(text, &head.clause.span, span);
        } else if cents > budget_cents {
            let whole = &head.clause.span;
            let words = format!(
                "{} is more than the whole of {}. Which one is right?",
                text.quote(span),
                text.quote(whole)
            );
            self.notes.ask(
                text,
                words,
                &[span, whole],
                vec![Fix::cut(text, span), Fix::cut(text, whole)],
            );
        }
    }

    fn ask_for_a_budget<T>(&mut self, pots: &[&Cap], caps: &[Cap]) -> Option<T> {
        if let Some(soft) = caps.iter().find(|cap| {
            cap.hours() > 0
                && cap.clause.kind != Kind::Ask
                && cap.then == Then::Ask
                && cap.cents().is_some()
        }) {
            let rest = self.all(&[Kind::AskElse]).find(|it| it.span.start > soft.clause.span.start);
            if let Some(rest) = rest {
                self.cannot(
                    "The budget is a hard limit, which can't be passed even after asking.",
                    &rest.span,
                );
                return None;
            }
        }
        let month = Length { times: 1, unit: Unit::Month }.hours();
        let monthly = |cap: &&Cap| {
            cap.cents().unwrap_or(0).saturating_mul(month.div_ceil(cap.hours().max(1)).into())
        };
        let largest = caps.iter().filter_map(Cap::cents).max().filter(|cents| *cents > 0);
        let unit = 10_i64.pow(self.currency.decimals());
        let usual = largest.unwrap_or(if ["INR", "JPY"].contains(&self.currency.code()) {
            2_500 * unit
        } else {
            25 * unit
        });
        let examples = match pots {
            [] => vec![(4 * usual, "a month"), (2 * usual, "a week"), (4 * usual, "in total")],
            _ => vec![(pots.iter().map(monthly).fold(0, i64::saturating_add), "a month overall")],
        };
        let fixes = examples.into_iter().map(|(cents, period)| {
            Fix::add(format!("Spend up to {} {period}", self.in_words(cents)))
        });
        self.notes.ask(self.text, "How much may your agent spend in all?", &[], fixes.collect());
        None
    }
}
