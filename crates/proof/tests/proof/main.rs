#![cfg(test)]

mod issuer;
mod mandate;
mod passkey;
mod published;
mod receipt;
mod record;
