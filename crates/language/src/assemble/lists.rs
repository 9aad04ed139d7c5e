//! Which goods, shops and ways to pay are allowed or denied.

use procura_gate::{AllowDeny, Category, Policy, Rail};

use super::Draft;
use crate::{
    clause::{Clause, Kind, Shade},
    goods::Goods,
    notes::push_new,
};

const ALLOWING: &[Kind] = &[Kind::Allow, Kind::Permit];
const DENYING: &[Kind] = &[Kind::Deny, Kind::Except];

impl Draft<'_> {
    pub(super) fn set_lists(&mut self, policy: &mut Policy) {
        let allow = self.allowed_categories();
        let deny = self.denied_categories(allow.is_some());
        policy.categories = AllowDeny { allow, deny };
        AllowDeny { allow: policy.merchants.allow, deny: policy.merchants.deny } = self.merchants();
        self.set_rails(&mut policy.rails);
    }

    fn allowed_categories(&mut self) -> Option<Vec<Category>> {
        let list = self.all(&[Kind::Allow]).next();
        if let Some(anything) = self.all(&[Kind::Anything]).next() {
            match list.or(self.all(&[Kind::NothingElse]).next()) {
                None => return None,
                // "Buy whatever I need, groceries only" narrows; "on tea, or anything" does not.
                Some(list) if self.narrows(anything, list) => {}
                Some(list) => self.ask_which(anything, list),
            }
        }
        let closing = self.all(&[Kind::NothingElse]).next();
        let Some(first) = self.all(ALLOWING).next() else {
            if let Some(closing) = closing.filter(|_| self.all(&[Kind::From]).next().is_none()) {
                let words = self.quote(closing);
                self.notes
                    .ask(format!("{words} than what? Name the goods, as in “groceries only”."));
            }
            return None;
        };
        if list.is_none() && closing.is_none() {
            let words = self.quote(first);
            if self.all(DENYING).any(|denial| denial.span.start < first.span.start) {
                self.notes.ask(format!(
                    "Does {words} rule out other goods? Add “nothing else” or “anything else is fine”."
                ));
            } else {
                self.notes.assume(format!("{words} rules out other goods."));
            }
        }
        let mut categories = Vec::new();
        for goods in self.all(ALLOWING).flat_map(|clause| &clause.goods) {
            self.note_widening(goods, "allows");
            push_new(&mut categories, goods.category);
        }
        Some(categories)
    }

    fn narrows(&self, anything: &Clause, list: &Clause) -> bool {
        list.kind == Kind::Allow
            && anything.span.start < list.span.start
            && !self.text.has(&anything.span, "else category categories")
            && (anything.span.end == list.span.start || self.text.has(&list.span, "only"))
    }

    fn denied_categories(&mut self, has_allow_list: bool) -> Vec<Category> {
        let mut categories = Vec::new();
        for clause in self.all(DENYING) {
            if !has_allow_list {
                self.check_reach_of_denial(clause);
            }
            for goods in &clause.goods {
                self.check_denial(goods, has_allow_list);
                push_new(&mut categories, goods.category);
            }
        }
        categories
    }

    /// "No alcohol, groceries" more likely names what to buy than a second thing to avoid.
    fn check_reach_of_denial(&mut self, clause: &Clause) {
        let is_open =
            self.all(&[Kind::Anything]).next().is_some() || self.text.has(&clause.span, ": or nor");
        let names_groceries =
            clause.goods.iter().skip(1).any(|g| g.category == Category::Groceries);
        let is_short = clause.is(Shade::Unclosed) && clause.goods.len() == 2;
        if !is_open && (is_short || names_groceries) {
            let words = self.quote(clause);
            self.notes.ask(format!("Is all of {words} ruled out? Join it with “or”, or write “only” before what is allowed."));
        }
    }

    fn check_denial(&mut self, goods: &Goods, has_allow_list: bool) {
        use Category::{Alcohol, Electronics, GiftCards, Software, Toys, Travel};
        let (words, label) = (self.text.quote(&goods.span), goods.category.label());
        let mut allowed = self.all(ALLOWING).flat_map(|clause| &clause.goods);
        let clash = allowed.find(|other| other.category == goods.category);
        // Denying a narrow word denies its whole category. That suits "no beer", but "no candy"
        // must not deny bread.
        let widens_safely = has_allow_list
            || matches!(
                goods.category,
                Alcohol | Electronics | GiftCards | Software | Toys | Travel
            )
            || (self.all(DENYING).flat_map(|clause| &clause.goods))
                .any(|other| other.category == goods.category && !other.is_narrow);
        if goods.is_narrow && (clash.is_some() || !widens_safely) {
            self.notes.ask(format!(
                "I can rule out all {label}, but not just {words}. Can you drop it, or say “no {label}”?"
            ));
        } else if let Some(other) = clash {
            let other = self.text.quote(&other.span);
            self.notes
                .ask(format!("You allow {other} and rule out {words}. Which one should stay?"));
        } else {
            self.note_widening(goods, "rules out");
        }
    }

    fn note_widening(&mut self, goods: &Goods, verb: &str) {
        if goods.is_narrow {
            let words = self.text.quote(&goods.span);
            self.notes.assume(format!("{words} {verb} all {}.", goods.category.label()));
        }
    }

    fn merchants(&mut self) -> AllowDeny<String> {
        let (mut allow, mut deny) = (Vec::new(), Vec::new());
        for clause in self.all(&[Kind::From, Kind::NotFrom]) {
            for shop in &clause.shops {
                let (words, slug) = (self.text.quote(&shop.span), &shop.slug);
                if !shop.is_known {
                    self.notes.assume(format!("{words} is no shop I know; I took it as “{slug}”."));
                }
                push_new(
                    if clause.kind == Kind::From { &mut allow } else { &mut deny },
                    slug.clone(),
                );
                if allow.contains(slug) && deny.contains(slug) {
                    self.notes.ask(format!(
                        "You both allow and rule out {words}. Which one should stay?"
                    ));
                }
            }
        }
        AllowDeny { allow: (!allow.is_empty()).then_some(allow), deny }
    }

    fn set_rails(&mut self, rails: &mut Vec<Rail>) {
        let mut named = Vec::new();
        for rail in self.all(&[Kind::PayWith]).flat_map(|clause| &clause.rails) {
            push_new(&mut named, *rail);
        }
        if !named.is_empty() {
            rails.clone_from(&named);
        }
        for clause in self.all(&[Kind::NotPayWith]) {
            rails.retain(|rail| !clause.rails.contains(rail));
            if rails.is_empty() || named.iter().any(|rail| clause.rails.contains(rail)) {
                self.notes.ask(format!(
                    "How should it pay, given {}? Name another of PayPal, Razorpay and x402.",
                    self.quote(clause)
                ));
            }
        }
    }
}
