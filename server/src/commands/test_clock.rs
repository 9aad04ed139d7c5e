//! A clock that browser tests can move. A release build has only the system's.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use procura_engine::db::{Clock, system_clock};

use super::variable;

/// With the simulator, `PROCURA_TEST_CLOCK` names a file that holds how many seconds to add to the time.
pub fn clock(simulated: bool) -> Clock {
    let file = variable("PROCURA_TEST_CLOCK").filter(|_| cfg!(debug_assertions) && simulated);
    let Some(file) = file else { return system_clock() };
    Arc::new(move || {
        let seconds = std::fs::read_to_string(&file).ok().and_then(|text| text.parse().ok());
        let now = Timestamp::now();
        now.checked_add(SignedDuration::from_secs(seconds.unwrap_or(0))).unwrap_or(now)
    })
}
