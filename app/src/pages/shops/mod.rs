//! A seller's shops and their listings, and the operator's reference prices, which come through
//! the same upload and preview.

mod editor;
mod flags;
mod listings;
mod overview;
mod preview;
mod prices;
mod upload;

use procura_catalog::ListingForm;

pub use editor::{add, edit};
pub use listings::load as listings;
pub use overview::load as overview;
pub use preview::load as preview;
pub use prices::load as prices;
pub use upload::UploadForm;

const SHOPS: &str = "/seller/shops";
pub const PRICES: &str = "/operator/prices";

pub fn shop_path(slug: &str) -> String {
    format!("{SHOPS}/{slug}")
}

/// The `new` or `edit` page, filled in with what was typed.
pub fn editor_path(slug: &str, page: &str, typed: &ListingForm) -> String {
    let query = serde_urlencoded::to_string(typed).unwrap_or_default();
    format!("{SHOPS}/{slug}/{page}?typed=true&{query}")
}
