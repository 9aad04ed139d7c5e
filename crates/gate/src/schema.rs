//! OpenAPI schemas for the types that are written as plain strings.

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{Currency, Expiry};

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
