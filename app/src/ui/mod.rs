//! Building blocks that know nothing of the server, so islands can use them too.

mod audit_report;
mod callout;
mod form;
mod icon;
mod readback;

pub use audit_report::AuditReport;
pub use callout::{Callout, Tone};
pub use form::{Hidden, Labelled, TextArea};
pub use icon::{Glyph, Icon};
pub use readback::{NamedApprovers, Preferences, Readback};
