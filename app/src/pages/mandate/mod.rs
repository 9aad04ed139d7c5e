mod detail;
mod editing;
mod overview;
mod signing;

pub use detail::show;
pub use editing::{change, review, write};
pub use overview::list;
