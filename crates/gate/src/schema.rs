//! OpenAPI schemas for the types that are written as plain strings.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{ClockTime, Currency, Expiry, Per};

fn text(description: &str) -> RefOr<Schema> {
    ObjectBuilder::new().schema_type(Type::String).description(Some(description)).into()
}

impl ToSchema for Currency {}
impl PartialSchema for Currency {
    fn schema() -> RefOr<Schema> {
        text("An ISO 4217 code, or USDC")
    }
}

impl ToSchema for Expiry {}
impl PartialSchema for Expiry {
    fn schema() -> RefOr<Schema> {
        text("An RFC 3339 time")
    }
}

impl ToSchema for Per {}
impl PartialSchema for Per {
    fn schema() -> RefOr<Schema> {
        text("`item`, `purchase`, or a period such as `week`")
    }
}

impl ToSchema for ClockTime {}
impl PartialSchema for ClockTime {
    fn schema() -> RefOr<Schema> {
        text("A time of day, such as 09:30")
    }
}
