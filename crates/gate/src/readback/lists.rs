//! The readback's sentences on which goods and sellers are allowed.

use crate::{
    Category, Merchants, Policy, Then,
    wording::{join, quoted},
};

/// What people mean by "groceries".
const WEEKLY_SHOP: [Category; 3] = [Category::Groceries, Category::Spices, Category::Beverages];

/// A mandate that lists no goods says so first, since its writer may have had some in mind.
pub fn any_category(policy: &Policy) -> Option<String> {
    let but = if policy.denies_goods() { ", except what is forbidden below" } else { "" };
    (!policy.lists_allowed_goods())
        .then(|| format!("{} may buy goods of any category{but}.", super::people::subject(policy)))
}

pub fn goods(policy: &Policy) -> Vec<String> {
    let mut sentences = Vec::new();
    if policy.lists_allowed_goods() {
        sentences.push(match policy.allowed_in_words() {
            allowed if allowed.is_empty() => "It may not buy goods of any category.".to_owned(),
            allowed => format!("It may buy only {allowed}."),
        });
    }
    if policy.denies_goods() {
        sentences.push(format!("It may never buy {}.", policy.denied_in_words()));
        sentences.push(
            "It must ask you, once, about an item whose listing does not show what it is."
                .to_owned(),
        );
    }
    let limited = policy.limits.iter().any(|limit| !limit.goods.is_empty());
    if limited || !policy.goods.allowed().is_empty() || !policy.goods.deny.is_empty() {
        sentences.push("Goods in quotation marks are matched on a listing's words. That is not a check of ingredients or allergens.".to_owned());
    }
    sentences
}

pub fn sellers(merchants: &Merchants) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(allow) = &merchants.allow {
        let allowed = allow.iter().filter(|entry| !merchants.deny.contains(entry));
        let allowed = join(allowed.map(|entry| merchants.in_words(entry)), "and");
        sentences.push(match (merchants.otherwise, allowed.is_empty()) {
            (Then::Block, true) => "It may not buy from any seller.".to_owned(),
            (Then::Block, false) => format!("It may buy only from {allowed}."),
            (Then::Ask, true) => "It must ask you before buying from any seller.".to_owned(),
            (Then::Ask, false) => {
                format!("It may buy from {allowed}, and must ask you about any other seller.")
            }
        });
    }
    if merchants.ask_when_new {
        let other = if merchants.allow.is_some() { "any other" } else { "a" };
        sentences.push(format!("It must ask you before its first purchase from {other} seller."));
    }
    if !merchants.deny.is_empty() {
        let denied = join(merchants.deny.iter().map(|entry| merchants.in_words(entry)), "or");
        sentences.push(format!("It may never buy from {denied}."));
        sentences.push("That holds for any shop that has or had such a name, and it must ask you about a name that includes one.".to_owned());
    }
    sentences
}

impl Policy {
    pub(crate) fn allowed_in_words(&self) -> String {
        let mut categories = self.categories.allowed().to_vec();
        categories.retain(|category| !self.categories.deny.contains(category));
        kinds_in_words(&categories, self.goods.allowed(), "and")
    }

    pub(crate) fn denied_in_words(&self) -> String {
        kinds_in_words(&self.categories.deny, &self.goods.deny, "or")
    }
}

pub fn kinds_in_words(categories: &[Category], goods: &[String], conjunction: &str) -> String {
    let whole_shop = WEEKLY_SHOP.iter().all(|it| categories.contains(it));
    let labels =
        categories.iter().map(|category| match whole_shop && WEEKLY_SHOP.contains(category) {
            true => "groceries (food, spices and soft drinks)".to_owned(),
            false => category.label().to_owned(),
        });
    join(labels.chain(goods.iter().map(quoted)), conjunction)
}
