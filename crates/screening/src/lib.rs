//! Checks a seller's text for instructions aimed at an agent, and for a wrong category, and
//! tells the gate what goods it names.
//!
//! All of this takes time linear in the text. Code that runs in the browser must not use this crate,
//! so that its word lists stay out of the wasm bundle.

mod classifier;
mod code;
mod fold;
mod instructions;
mod lexicon;
mod markup;
mod opinion;
mod pattern;
mod placement;
mod reading;
mod terms;
mod words;

#[doc(hidden)]
pub use classifier::features_by_passage;
pub use instructions::{Finding, Reason, screen};
pub use opinion::Opinion;
pub use placement::Placement;
