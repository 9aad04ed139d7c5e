//! What the gate is told about a listing's goods.

mod cues;
mod description;
mod evidence;
mod kinds;
mod mention;
mod names;
mod subject;
mod text;
mod title;
mod word;

use procura_gate::{Category, GoodsNamed};

use self::{description::Description, names::Names, text::Text, title::Title};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The names for which a look at the title's words would give the gate the wrong answer.
    pub goods: GoodsNamed,
    /// The words do not say what kind of goods these are, so they may be ones that are denied.
    pub unplaced: bool,
}

impl Placement {
    pub fn of(title: &str, description: &str, label: Category) -> Self {
        let read = Title::read(Text::read(title, label));
        let described = Description::read(description, label);
        Self {
            goods: Names::of(&read, &described).beyond_title(title, label),
            unplaced: !evidence::places(&read, &described, label),
        }
    }
}
