//! One construct for stacked limits, and for those on some goods, sellers, items or charges.

use std::{ops::Not, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};

use crate::{Category, Period};

/// It covers a line that is in any of `categories` or is any of `goods`, or every line if both are
/// empty; and then only at `merchants`, if there are any.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Limit {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount_cents: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_purchases: Option<u32>,
    pub per: Per,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<Category>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub goods: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merchants: Vec<String>,
    /// Each seller has the whole limit to itself.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub each_merchant: bool,
    /// Only this part of the total counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub charge: Option<Charge>,
    #[serde(default)]
    pub then: Then,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Per {
    /// One unit's price, before tax.
    Item,
    Purchase,
    Period(Period),
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Charge {
    Shipping,
    Tax,
}

/// What happens past a limit. Ordered from looser to stricter.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    AsRefStr,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Then {
    Ask,
    #[default]
    Block,
}

impl Limit {
    /// A limit on everything, which blocks. It still needs an amount or a number of purchases.
    pub fn per(per: Per) -> Self {
        Self {
            amount_cents: None,
            max_purchases: None,
            per,
            categories: Vec::new(),
            goods: Vec::new(),
            merchants: Vec::new(),
            each_merchant: false,
            charge: None,
            then: Then::Block,
        }
    }

    pub fn period(&self) -> Option<Period> {
        match self.per {
            Per::Period(period) => Some(period),
            Per::Item | Per::Purchase => None,
        }
    }
}

impl AsRef<str> for Per {
    fn as_ref(&self) -> &str {
        match self {
            Self::Item => "item",
            Self::Purchase => "purchase",
            Self::Period(period) => period.as_ref(),
        }
    }
}

impl FromStr for Per {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "item" => Ok(Self::Item),
            "purchase" => Ok(Self::Purchase),
            _ => name.parse().map(Self::Period).map_err(|_| {
                "expected item, purchase, hour, day, week, fortnight, month, quarter, year or once"
            }),
        }
    }
}

impl TryFrom<String> for Per {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl From<Per> for String {
    fn from(per: Per) -> Self {
        per.as_ref().to_owned()
    }
}
