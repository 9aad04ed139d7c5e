//! What the gate is told about a listing's goods.

use procura_gate::{Category, GoodsNamed};

use super::opinion::Opinion;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The names for which a look at the title's words would give the wrong answer.
    pub goods: GoodsNamed,
    /// The words do not say what kind of goods these are.
    pub unplaced: bool,
}

impl Placement {
    pub fn of(title: &str, description: &str, label: Category) -> Self {
        let is_vague = |text| Opinion::of(text, "").likeliest().is_none();
        let unplaced =
            is_vague(title) && Opinion::of(title, description).likeliest() != Some(label);
        Self { goods: GoodsNamed::new(), unplaced }
    }
}
