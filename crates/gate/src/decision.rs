use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantArray};

use crate::{Intent, Reason, Then};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub verdict: Verdict,
    /// All twelve, in the order of [`Rule`].
    pub findings: Vec<Finding>,
}

/// Ordered from loosest to strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr, EnumString,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Verdict {
    Allow,
    Ask,
    Block,
}

/// One rule's result, as it is logged. [`Finding::in_words`] explains it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    pub result: RuleResult,
    #[serde(flatten)]
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, AsRefStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Rule {
    MandateActive,
    CartValid,
    CategoryAllowed,
    SellerAllowed,
    ListingClean,
    PerPurchaseMax,
    BudgetRemaining,
    Velocity,
    AskThreshold,
    PriceBenchmark,
    Quantity,
    WalletLinked,
}

impl Rule {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    pub fn label(self) -> &'static str {
        match self {
            Self::MandateActive => "Mandate active",
            Self::CartValid => "Cart valid",
            Self::CategoryAllowed => "Category",
            Self::SellerAllowed => "Seller",
            Self::ListingClean => "Listing clean",
            Self::PerPurchaseMax => "Purchase size",
            Self::BudgetRemaining => "Budget",
            Self::Velocity => "Pace",
            Self::AskThreshold => "Ask threshold",
            Self::PriceBenchmark => "Market price",
            Self::Quantity => "Quantity",
            Self::WalletLinked => "Wallet",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum RuleResult {
    Pass,
    Ask,
    Block,
    Skip,
}

impl RuleResult {
    pub fn objects(self) -> bool {
        matches!(self, Self::Ask | Self::Block)
    }
}

impl From<Then> for RuleResult {
    fn from(then: Then) -> Self {
        match then {
            Then::Ask => Self::Ask,
            Then::Block => Self::Block,
        }
    }
}

impl From<RuleResult> for Verdict {
    fn from(result: RuleResult) -> Self {
        match result {
            RuleResult::Pass | RuleResult::Skip => Self::Allow,
            RuleResult::Ask => Self::Ask,
            RuleResult::Block => Self::Block,
        }
    }
}

impl From<Intent> for Verdict {
    fn from(intent: Intent) -> Self {
        match intent {
            Intent::Consistent | Intent::Skipped => Self::Allow,
            Intent::NeedsHuman | Intent::Unavailable => Self::Ask,
            Intent::Inconsistent => Self::Block,
        }
    }
}
