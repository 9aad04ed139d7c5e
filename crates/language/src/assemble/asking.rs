//! Checks the rules about asking against each other.

use procura_gate::{Policy, Then};

use super::{
    Draft,
    cap::{Cap, Window},
};
use crate::{clause::Kind, notes::Fix, phrase::Class};

impl Draft<'_> {
    pub(super) fn check_soft(&mut self, policy: &Policy, cap: &Cap) {
        let line = policy.ask_above_cents.unwrap_or(policy.per_purchase_max_cents);
        if let Some(cents) = cap.cents().filter(|cents| !(0..=1).contains(&(cents - line))) {
            let (span, sum) = (&cap.clause.span, self.in_words(cents));
            let fixes = ["ask me above", "nothing over"]
                .map(|lead| Fix::reword(self.text, span, format!("{lead} {sum}")));
            self.ask(format!("What happens beyond {}?", self.quote(span)), span, fixes.into());
        }
    }

    pub(super) fn check_asking(&mut self, policy: &Policy, caps: &[Cap]) {
        let asking = Vec::from_iter(caps.iter().filter(|cap| cap.then == Then::Ask));
        let always = asking.iter().find(|cap| {
            cap.window == Some(Window::Purchase) && !cap.is_scoped() && cap.charge.is_none()
        });
        for never in self
            .all(&[Kind::NeverAsk, Kind::Free])
            .filter(|it| it.kind == Kind::NeverAsk || it.has(Class::Per))
        {
            let is_general = self.text.has(&never.span, "never");
            let words = never
                .first(Class::Auto)
                .or(never.first(Class::Unasked))
                .map_or(&never.span, |it| &it.span);
            if let Some(cap) = always.filter(|cap| is_general || cap.cents() == Some(0)) {
                self.notes.ask_which(self.text, &cap.clause.span, words);
            }
        }
        for cap in asking {
            let span = &cap.clause.span;
            // "$100-$500, ask me" says nothing of $600.
            if let Some(top) = cap
                .clause
                .sums()
                .nth(1)
                .and_then(|sum| self.cents(sum))
                .filter(|top| *top < policy.per_purchase_max_cents)
            {
                let fixes = vec![
                    Fix::add(format!("Nothing over {}", self.in_words(top))),
                    Fix::reword(
                        self.text,
                        span,
                        format!("ask me above {}", self.in_words(cap.cents().unwrap_or(0))),
                    ),
                ];
                self.ask(format!("What happens beyond {}?", self.quote(span)), span, fixes);
            }
        }
    }
}
