//! CSV that is safe to open in a spreadsheet.

use crate::{Error, Result};

/// The byte-order mark tells spreadsheets that it is UTF-8.
pub fn writer() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer("\u{feff}".as_bytes().to_vec())
}

pub fn finish(csv: csv::Writer<Vec<u8>>) -> Result<Vec<u8>> {
    csv.into_inner().map_err(|cause| Error::internal(cause.into_error()))
}

/// A leading apostrophe keeps a spreadsheet from running the text as a formula.
pub fn text_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
