#![cfg(test)]

mod approvers;
mod batches;
mod choices;
mod meaning;
mod properties;
mod sentences;
mod shared_sentences;
mod shops;
