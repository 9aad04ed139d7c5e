//! The demo crate's refusals. The API reports each name, in snake case, as `reason`.

procura_engine::refusals! {
    DemoRefusal {
        HouseholdNeedsNoPasskey: Forbidden,
        TooLittleToCopy: Conflict,
    }
}
