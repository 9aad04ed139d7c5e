//! Reads the form's text into a policy.

use std::str::FromStr;

use jiff::{
    civil::{Date, DateTime},
    tz::TimeZone,
};

use super::{PolicyForm, SELLER_PREFIX, row_of};
use crate::{
    AllowDeny, Budget, Category, Currency, DateRange, Expiry, Limit, Merchants, Per, Period,
    Policy, PolicyError, Rail, Schedule, Seller, Velocity, Weekday, parse_amount,
    policy::is_seller_entry, slug_for, words,
};

type Read<T> = Result<T, PolicyError>;

impl PolicyForm {
    /// Parses and validates the form. Dates are read on the clock of `zone`, and sellers by the
    /// names or slugs of `sellers`.
    pub fn to_policy(&self, zone: &TimeZone, sellers: &[Seller]) -> Read<Policy> {
        let currency = self.get("currency").to_uppercase().parse();
        let currency = currency
            .map_err(|_| PolicyError::new("currency", "must be a code such as USD or EUR"))?;
        let amount = |name| self.amount(name, currency);
        let budget = Budget {
            amount_cents: amount("budget.amountCents")?
                .ok_or_else(|| PolicyError::new("budget.amountCents", "is needed"))?,
            period: self.parse("budget.period", "is not a period")?.unwrap_or(Period::Month),
        };
        let base = Policy::new(currency, budget);
        let rails =
            Rail::ALL.iter().copied().filter(|rail| self.is_ticked(&Self::rail_entry(*rail)));
        let mut merchants = Merchants {
            otherwise: self
                .parse("merchants.otherwise", "must be block or ask")?
                .unwrap_or_default(),
            ask_when_new: self.is_ticked("merchants.askWhenNew"),
            ..Merchants::default()
        };
        merchants.allow = some(self.sellers("merchants.allow", sellers, &mut merchants));
        merchants.deny = self.sellers("merchants.deny", sellers, &mut merchants);
        let (limit_rows, limits) = self.limits(currency, sellers, &mut merchants)?;
        let (break_rows, except) = self.breaks()?;
        let wishes = self.get("preferences").lines().map(str::trim).filter(|it| !it.is_empty());
        let mut policy = Policy {
            time_zone: self.parse("timeZone", "")?.unwrap_or(base.time_zone),
            per_purchase_max_cents: amount("perPurchaseMaxCents")?.unwrap_or(budget.amount_cents),
            per_purchase_min_cents: amount("perPurchaseMinCents")?,
            ask_above_cents: amount("askAboveCents")?,
            ask_window_minutes: self.count("askWindowMinutes")?.unwrap_or(base.ask_window_minutes),
            categories: AllowDeny {
                allow: some(self.categories("allow")),
                deny: self.categories("deny"),
            },
            goods: AllowDeny {
                allow: some(self.names("goods.allow")),
                deny: self.names("goods.deny"),
            },
            merchants,
            velocity: self.velocity(currency)?,
            max_purchases: self.count("maxPurchases")?,
            rails: some(rails.collect()).unwrap_or(base.rails),
            tools: some(self.names("tools")),
            max_quantity: self.count("maxQuantity")?.unwrap_or(base.max_quantity),
            quantity_above_cents: amount("quantityAboveCents")?
                .or(base.quantity_above_cents)
                .filter(|it| *it > 0),
            price_tolerance_percent: self
                .count("priceTolerancePercent")?
                .unwrap_or(base.price_tolerance_percent),
            starts_at: self.moment("startsAt", zone)?,
            expires_at: self.moment("expiresAt", zone)?,
            schedule: self.schedule(except)?,
            limits,
            preferences: wishes.map(str::to_owned).collect(),
            ..base
        };
        policy.name_sellers(sellers);
        // Empty rows were left out, so an error's place in the policy is not its row in the form.
        policy.validate().map_err(|error| {
            let Some((list, place, field)) = row_of(&error.field) else { return error };
            let rows = if list == "limits" { &limit_rows } else { &break_rows };
            PolicyError::new(
                &format!("{list}[{}].{field}", rows.get(place).unwrap_or(&place)),
                &error.problem,
            )
        })?;
        Ok(policy)
    }

    fn is_ticked(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    fn parse<T: FromStr>(&self, name: &str, problem: &str) -> Read<Option<T>> {
        match self.get(name) {
            "" => Ok(None),
            text => text.parse().map(Some).map_err(|_| PolicyError::new(name, problem)),
        }
    }

    fn count(&self, name: &str) -> Read<Option<u32>> {
        self.parse(name, "must be a whole number")
    }

    fn amount(&self, name: &str, currency: Currency) -> Read<Option<i64>> {
        let text = Some(self.get(name)).filter(|text| !text.is_empty());
        let cents = text.map(|text| parse_amount(currency.strip_from(text), currency));
        cents.transpose().map_err(|problem| PolicyError::new(name, problem))
    }

    fn categories(&self, choice: &str) -> Vec<Category> {
        Category::ALL
            .iter()
            .copied()
            .filter(|it| self.get(&Self::category_entry(*it)) == choice)
            .collect()
    }

    fn names(&self, name: &str) -> Vec<String> {
        let names = self.get(name).split([',', ';', '\n']).map(str::trim);
        names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    /// The policy's entries for the sellers typed here. Their names are added to `merchants`.
    fn sellers(&self, name: &str, sellers: &[Seller], merchants: &mut Merchants) -> Vec<String> {
        let shown = self
            .hidden_entries()
            .filter_map(|(entry, name)| Some((entry.strip_prefix(SELLER_PREFIX)?, name)));
        let known =
            Vec::from_iter(shown.chain(sellers.iter().map(|it| (it.slug.as_str(), &it.name))));
        let entries = self.names(name).into_iter().map(|typed| {
            let exact = known.iter().find(|(slug, name)| *slug == typed || **name == typed);
            let (entry, name) =
                match exact.or_else(|| known.iter().find(|(_, name)| words::same(name, &typed))) {
                    Some((slug, name)) => ((*slug).to_owned(), (*name).clone()),
                    None if typed.starts_with("0x") => return typed.to_ascii_lowercase(),
                    None if is_seller_entry(&typed) => return typed,
                    None => (slug_for(&typed), typed),
                };
            merchants.set_name(&entry, &name);
            entry
        });
        entries.collect()
    }

    /// The limits, and the row that each is in.
    fn limits(
        &self,
        currency: Currency,
        sellers: &[Seller],
        merchants: &mut Merchants,
    ) -> Read<(Vec<usize>, Vec<Limit>)> {
        let (mut rows, mut limits) = (Vec::new(), Vec::new());
        for row in self.rows("limits") {
            let entry = |field: &str| format!("limits[{row}].{field}");
            if ["amountCents", "maxPurchases", "goods", "merchants"]
                .iter()
                .all(|it| self.get(&entry(it)).is_empty())
            {
                continue;
            }
            // One entry holds both: a name is a category if it is one's label.
            let (mut categories, mut goods) = (Vec::new(), Vec::new());
            for name in self.names(&entry("goods")) {
                match Category::ALL
                    .iter()
                    .find(|it| [it.label(), it.as_ref()].iter().any(|it| words::same(it, &name)))
                {
                    Some(category) => categories.push(*category),
                    None => goods.push(name),
                }
            }
            rows.push(row);
            limits.push(Limit {
                amount_cents: self.amount(&entry("amountCents"), currency)?,
                max_purchases: self.count(&entry("maxPurchases"))?,
                per: self
                    .parse(&entry("per"), "must be item, purchase or a period")?
                    .unwrap_or(Per::Purchase),
                categories,
                goods,
                merchants: self.sellers(&entry("merchants"), sellers, merchants),
                each_merchant: self.is_ticked(&entry("eachMerchant")),
                charge: self.parse(&entry("charge"), "must be shipping or tax")?,
                then: self.parse(&entry("then"), "must be block or ask")?.unwrap_or_default(),
            });
        }
        Ok((rows, limits))
    }

    /// The ranges of dates, and the row that each is in. A single date is a range of one day.
    fn breaks(&self) -> Read<(Vec<usize>, Vec<DateRange>)> {
        let mut ranges = (Vec::new(), Vec::new());
        for row in self.rows("schedule.except") {
            let day = |end| {
                self.parse::<Date>(
                    &format!("schedule.except[{row}].{end}"),
                    "must be a date such as 2027-01-31",
                )
            };
            let (from, until) = (day("from")?, day("until")?);
            ranges.extend(
                from.or(until)
                    .zip(until.or(from))
                    .map(|(from, until)| (row, DateRange { from, until })),
            );
        }
        Ok(ranges)
    }

    fn schedule(&self, except: Vec<DateRange>) -> Read<Option<Schedule>> {
        let days =
            Weekday::ALL.iter().copied().filter(|day| self.is_ticked(&Self::day_entry(*day)));
        let time = |name| self.parse(name, "must be a time such as 09:30");
        let schedule = Schedule {
            days: some(days.collect()),
            from: time("schedule.from")?,
            until: time("schedule.until")?,
            except,
        };
        Ok(Some(schedule).filter(|it| *it != Schedule::default()))
    }

    fn velocity(&self, currency: Currency) -> Read<Option<Velocity>> {
        let max_purchases = self.count("velocity.maxPurchases")?;
        let max_amount_cents = self.amount("velocity.maxAmountCents", currency)?;
        match self.count("velocity.windowHours")? {
            Some(window_hours) => {
                Ok(Some(Velocity { window_hours, max_purchases, max_amount_cents }))
            }
            None if max_purchases.is_none() && max_amount_cents.is_none() => Ok(None),
            None => {
                Err(PolicyError::new("velocity.windowHours", "is needed for a limit per window"))
            }
        }
    }

    fn moment(&self, name: &str, zone: &TimeZone) -> Read<Option<Expiry>> {
        let problem = "must be a date and time such as 2027-01-31T18:00";
        let moment = self.parse::<DateTime>(name, problem)?.map(|it| zone.to_zoned_datetime(it));
        Ok(moment
            .transpose()
            .map_err(|_| PolicyError::new(name, problem))?
            .as_ref()
            .map(Expiry::from))
    }
}

fn some<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}
