//! Writes a policy into the form.

use jiff::tz::TimeZone;

use super::{PolicyForm, SELLER_PREFIX};
use crate::{Budget, Category, Currency, Limit, Period, Policy, Rail, Schedule};

impl PolicyForm {
    /// The defaults, with no budget yet.
    pub fn blank() -> Self {
        let policy = Policy::new(Currency::USD, Budget { amount_cents: 1, period: Period::Month });
        let mut form = Self::in_zone(&policy, &TimeZone::UTC);
        form.0.remove("budget.amountCents");
        form
    }

    /// Shows a policy, with its dates on the clock of `zone`.
    pub fn in_zone(policy: &Policy, zone: &TimeZone) -> Self {
        let amount = |cents: Option<i64>| cents.map(|cents| policy.money(cents).decimal());
        let count = |number: Option<u32>| number.map(|number| number.to_string());
        let list = |names: &[String]| Some(names.join(", "));
        let moment = |it: Option<crate::Expiry>| {
            Some(zone.to_datetime(it?.timestamp()).strftime("%Y-%m-%dT%H:%M:%S").to_string())
        };
        let (defaults, merchants) =
            (Policy::new(policy.currency, policy.budget), &policy.merchants);
        let trifling = policy.quantity_above_cents;
        let mut form = Self::default();
        form.fill(
            "",
            [
                ("currency", Some(policy.currency.to_string())),
                ("budget.amountCents", amount(Some(policy.budget.amount_cents))),
                ("budget.period", Some(policy.budget.period.as_ref().to_owned())),
                ("timeZone", Some(policy.time_zone.clone())),
                // These two are left empty at their defaults, so that they follow the budget and the currency.
                (
                    "perPurchaseMaxCents",
                    amount(
                        Some(policy.per_purchase_max_cents)
                            .filter(|max| *max != defaults.per_purchase_max_cents),
                    ),
                ),
                (
                    "quantityAboveCents",
                    amount(
                        Some(trifling.unwrap_or(0))
                            .filter(|_| trifling != defaults.quantity_above_cents),
                    ),
                ),
                ("perPurchaseMinCents", amount(policy.per_purchase_min_cents)),
                ("askAboveCents", amount(policy.ask_above_cents)),
                ("askWindowMinutes", count(Some(policy.ask_window_minutes))),
                ("goods.allow", list(policy.goods.allowed())),
                ("goods.deny", list(&policy.goods.deny)),
                (
                    "merchants.allow",
                    sellers(policy, merchants.allow.as_deref().unwrap_or_default()),
                ),
                ("merchants.deny", sellers(policy, &merchants.deny)),
                ("merchants.otherwise", Some(merchants.otherwise.as_ref().to_owned())),
                ("merchants.askWhenNew", tick(merchants.ask_when_new)),
                ("velocity.windowHours", count(policy.velocity.map(|it| it.window_hours))),
                ("velocity.maxPurchases", count(policy.velocity.and_then(|it| it.max_purchases))),
                (
                    "velocity.maxAmountCents",
                    amount(policy.velocity.and_then(|it| it.max_amount_cents)),
                ),
                ("maxPurchases", count(policy.max_purchases)),
                ("tools", policy.tools.as_deref().and_then(list)),
                ("maxQuantity", count(Some(policy.max_quantity))),
                ("priceTolerancePercent", count(Some(policy.price_tolerance_percent))),
                ("startsAt", moment(policy.starts_at)),
                ("expiresAt", moment(policy.expires_at)),
                ("preferences", Some(policy.preferences.join("\n"))),
            ],
        );
        form.fill(
            SELLER_PREFIX,
            merchants.names.iter().map(|(slug, name)| (slug.as_str(), Some(name.clone()))),
        );
        form.show_categories(policy);
        if policy.rails != [Rail::for_currency(policy.currency)] {
            policy.rails.iter().for_each(|rail| form.set(&Self::rail_entry(*rail), "on"));
        }
        policy.schedule.iter().for_each(|schedule| form.show_schedule(schedule));
        policy
            .limits
            .iter()
            .enumerate()
            .for_each(|(row, limit)| form.show_limit(policy, row, limit));
        form
    }

    fn fill<'a>(
        &mut self,
        prefix: &str,
        entries: impl IntoIterator<Item = (&'a str, Option<String>)>,
    ) {
        for (name, text) in entries {
            self.0.extend(
                text.filter(|it| !it.is_empty()).map(|text| (format!("{prefix}{name}"), text)),
            );
        }
    }

    fn show_categories(&mut self, policy: &Policy) {
        let (allowed, denied) = (policy.categories.allowed(), &policy.categories.deny);
        // With nothing ticked the form would allow everything.
        let allows_none = policy.lists_allowed_goods()
            && policy.goods.allowed().is_empty()
            && allowed.iter().all(|category| denied.contains(category));
        for category in Category::ALL {
            if allows_none || denied.contains(category) {
                self.set(&Self::category_entry(*category), "deny");
            } else if allowed.contains(category) {
                self.set(&Self::category_entry(*category), "allow");
            }
        }
    }

    fn show_schedule(&mut self, schedule: &Schedule) {
        schedule.days.iter().flatten().for_each(|day| self.set(&Self::day_entry(*day), "on"));
        self.fill(
            "schedule.",
            [
                ("from", schedule.from.map(String::from)),
                ("until", schedule.until.map(String::from)),
            ],
        );
        for (row, range) in schedule.except.iter().enumerate() {
            let days =
                [("from", Some(range.from.to_string())), ("until", Some(range.until.to_string()))];
            self.fill(&format!("schedule.except[{row}]."), days);
        }
    }

    fn show_limit(&mut self, policy: &Policy, row: usize, limit: &Limit) {
        let kinds = limit
            .categories
            .iter()
            .map(|it| it.label())
            .chain(limit.goods.iter().map(String::as_str));
        self.fill(
            &format!("limits[{row}]."),
            [
                ("amountCents", limit.amount_cents.map(|cents| policy.money(cents).decimal())),
                ("maxPurchases", limit.max_purchases.map(|most| most.to_string())),
                ("per", Some(limit.per.into())),
                ("goods", Some(Vec::from_iter(kinds).join(", "))),
                ("merchants", sellers(policy, &limit.merchants)),
                ("eachMerchant", tick(limit.each_merchant)),
                ("charge", limit.charge.map(|charge| charge.as_ref().to_owned())),
                ("then", Some(limit.then.as_ref().to_owned())),
            ],
        );
    }
}

/// By name where there is one. A comma in a name is dropped, since commas separate the names.
fn sellers(policy: &Policy, entries: &[String]) -> Option<String> {
    let shown = entries
        .iter()
        .map(|entry| policy.merchants.names.get(entry).unwrap_or(entry).replace([',', ';'], ""));
    Some(Vec::from_iter(shown).join(", "))
}

fn tick(on: bool) -> Option<String> {
    on.then(|| "on".to_owned())
}
