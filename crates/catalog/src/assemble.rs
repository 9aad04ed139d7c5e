//! Gathers a file's offers within the limits, and makes them listings with distinct SKUs.

use std::collections::{HashMap, hash_map::Entry};

use procura_gate::Category;

use crate::{
    Format, Listing, MAX_LISTINGS, Reading, Remark, Setting, Unreadable, listing::quoted,
    number::Notation, sign::Sign,
};

/// Variants repeat their product's text, so a file's size alone does not bound it.
const MAX_TEXT_BYTES: usize = 60 * 1024 * 1024;
/// Products, and the rows that are skipped, are bounded too, with room for a parent a listing.
pub const MAX_OTHER_ROWS: usize = 2 * MAX_LISTINGS;

/// A row that is meant for sale, with its text cleaned and its numbers still as written.
#[derive(Default)]
pub struct Offer {
    pub line: usize,
    pub sku: String,
    /// What tells it from the file's other offers, for a SKU that must be derived.
    pub identity: String,
    pub title: String,
    pub description: String,
    pub category: Option<Category>,
    /// What screening found in the text before it was cleaned.
    pub concealed: Option<String>,
    pub price: String,
    /// Set only while the sale is on.
    pub sale_price: String,
    pub market_price: String,
    /// A currency named outside the price's own cell.
    pub sign: Option<Sign>,
    pub stock: String,
}

#[derive(Default)]
pub struct Offers {
    offers: Vec<Offer>,
    problems: Vec<Remark>,
    skipped: Vec<Remark>,
    text_bytes: usize,
}

impl Offers {
    pub fn add(&mut self, offer: Offer) -> Result<(), Unreadable> {
        self.text_bytes += offer.title.len() + offer.description.len();
        self.offers.push(offer);
        self.within_limits()
    }

    pub fn problem(&mut self, line: usize, message: impl Into<String>) -> Result<(), Unreadable> {
        self.problems.push(Remark { line, message: message.into() });
        self.within_limits()
    }

    pub fn skip(&mut self, line: usize, title: &str, why: &str) -> Result<(), Unreadable> {
        self.skipped.push(Remark { line, message: format!("{} {why}.", quoted(title)) });
        self.within_limits()
    }

    fn within_limits(&self) -> Result<(), Unreadable> {
        if self.offers.len() + self.problems.len() > MAX_LISTINGS
            || self.skipped.len() > MAX_OTHER_ROWS
        {
            Err(Unreadable::TooManyListings)
        } else if self.text_bytes > MAX_TEXT_BYTES {
            Err(Unreadable::TooMuchText)
        } else {
            Ok(())
        }
    }

    pub fn assemble(self, format: Format, setting: &Setting) -> Reading {
        let Self { mut offers, mut problems, mut skipped, .. } = self;
        if format == Format::Shopify {
            // Shopify lets variants share a SKU. Here a SKU is all that names what is bought.
            for_each_alike(&mut offers, |offer| &offer.sku, |offer| offer.sku.clear());
        }
        for_each_alike(
            &mut offers,
            |offer| if offer.sku.is_empty() { &offer.identity } else { "" },
            |offer| offer.identity += &offer.description,
        );
        let notation = Notation::of(offers.iter().map(|o| (o.price.as_str(), o.sign)), setting);
        let (mut listings, mut seen) = (Vec::<Listing>::new(), HashMap::new());
        for offer in offers {
            let (line, derived) = (offer.line, offer.sku.is_empty());
            let remark = |message| Remark { line, message };
            let listing = match Listing::check(offer, &notation) {
                Ok(listing) => listing,
                Err(fault) => {
                    problems.push(remark(fault.to_string()));
                    continue;
                }
            };
            match seen.entry(listing.sku.clone()) {
                Entry::Vacant(place) => {
                    place.insert((line, listings.len()));
                    listings.push(listing);
                }
                Entry::Occupied(earlier) => {
                    let ((first, index), title) = (*earlier.get(), quoted(&listing.title));
                    if listings.get(index) == Some(&listing) {
                        skipped.push(remark(format!("{title} repeats line {first}.")));
                    } else {
                        let what = if derived {
                            title
                        } else {
                            format!("The SKU {}", quoted(&listing.sku))
                        };
                        problems.push(remark(format!(
                            "{what} is also on line {first}, with other details. Give each its own SKU."
                        )));
                    }
                }
            }
        }
        problems.sort_by_key(|remark| remark.line);
        skipped.sort_by_key(|remark| remark.line);
        Reading { format, currency: notation.currency, listings, problems, skipped }
    }
}

/// Changes every offer that shares its key with a different item, so that the rows' order does
/// not decide which one keeps it. An empty key is shared with none.
fn for_each_alike(offers: &mut [Offer], key: fn(&Offer) -> &str, change: fn(&mut Offer)) {
    let mut groups = HashMap::<&str, (&Offer, bool)>::new();
    for offer in offers.iter().filter(|offer| !key(offer).is_empty()) {
        let (first, differs) = groups.entry(key(offer)).or_insert((offer, false));
        *differs |= first.identity != offer.identity || first.description != offer.description;
    }
    let shared = |offer| groups.get(key(offer)).is_some_and(|(_, differs)| *differs);
    let marks: Vec<bool> = offers.iter().map(shared).collect();
    offers.iter_mut().zip(marks).filter(|(_, shared)| *shared).for_each(|(offer, _)| change(offer));
}
