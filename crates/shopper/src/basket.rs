//! What the agent would buy for each entry of a request, and what else it found.

use std::collections::BTreeMap;

use procura_engine::{
    catalog::{Charges, SearchHit},
    purchase::{Order, OrderLine},
};
use procura_gate::{Currency, Money};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basket {
    pub lines: Vec<BasketLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BasketLine {
    /// The entry as the person typed it.
    pub typed: String,
    /// Why the person must look at it. `None` for a sure match.
    pub doubt: Option<String>,
    /// The best first.
    pub choices: Vec<Choice>,
    /// Whether the first choice is bought, unless the person changes it.
    pub chosen: bool,
}

/// A listing, and how many of it the entry seems to ask for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub seller_slug: String,
    pub seller_name: String,
    pub sku: String,
    pub title: String,
    pub price_cents: i64,
    pub currency: Currency,
    pub quantity: u32,
    /// The shop's, when the listing was found.
    #[serde(default)]
    pub charges: Charges,
    /// Why the mandate would block it.
    pub forbidden: Option<String>,
}

impl Basket {
    pub(crate) fn is_sure(&self) -> bool {
        self.lines.iter().all(|line| line.doubt.is_none())
    }

    pub(crate) fn chosen(&self) -> impl Iterator<Item = &Choice> {
        self.lines.iter().filter_map(BasketLine::choice)
    }
}

impl BasketLine {
    pub(crate) fn choice(&self) -> Option<&Choice> {
        self.choices.first().filter(|_| self.chosen)
    }
}

impl Choice {
    pub(crate) fn of(hit: &SearchHit, quantity: u32) -> Self {
        Self {
            seller_slug: hit.seller_slug.clone(),
            seller_name: hit.seller_name.clone(),
            sku: hit.product.sku.clone(),
            title: hit.product.title.clone(),
            price_cents: hit.product.price_cents,
            currency: hit.product.currency,
            quantity,
            charges: hit.charges,
            forbidden: hit.forbidden.clone(),
        }
    }

    pub fn price(&self) -> Money {
        Money::new(self.price_cents, self.currency)
    }

    pub(crate) fn listed_cents(&self) -> i64 {
        self.price_cents.saturating_mul(self.quantity.into())
    }

    /// What it adds to the cost of the `others`, with its shop's discount, shipping and tax.
    pub(crate) fn added_cents(&self, others: &[&Self]) -> i64 {
        let before = listed_at(&self.seller_slug, others.iter().copied());
        let total = |cents| self.charges.total(Money::new(cents, self.currency)).cents;
        let after = total(before.unwrap_or(0).saturating_add(self.listed_cents()));
        after - before.map_or(0, total)
    }

    pub(crate) fn is_listing_of(&self, other: &Self) -> bool {
        self.seller_slug == other.seller_slug && self.sku == other.sku
    }
}

/// What the choices from one shop come to at their listed prices. `None` if there are none.
pub(crate) fn listed_at<'a>(
    slug: &str,
    choices: impl IntoIterator<Item = &'a Choice>,
) -> Option<i64> {
    let from_shop = choices.into_iter().filter(|choice| choice.seller_slug == slug);
    from_shop.map(Choice::listed_cents).reduce(i64::saturating_add)
}

/// One order for each seller, with one line for each SKU.
pub(crate) fn orders<'a>(choices: impl IntoIterator<Item = &'a Choice>) -> Vec<Order> {
    let mut carts = BTreeMap::<&str, BTreeMap<&str, u32>>::new();
    for choice in choices {
        let units = carts.entry(&choice.seller_slug).or_default().entry(&choice.sku).or_default();
        *units = units.saturating_add(choice.quantity);
    }
    let orders = carts.into_iter().map(|(slug, units)| {
        let line = |(sku, quantity): (&str, u32)| OrderLine { sku: sku.to_owned(), quantity };
        Order { items: units.into_iter().map(line).collect(), ..Order::new(slug, &[]) }
    });
    orders.collect()
}
