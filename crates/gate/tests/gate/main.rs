#![cfg(test)]

mod case;
mod money;
mod policy;
mod properties;
mod readback;
mod rules;
mod screening;
mod tool_calls;
