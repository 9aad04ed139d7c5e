//! Caps on what one mandate's agents can make the server store without spending anything.

use jiff::{SignedDuration, Timestamp};
use procura_gate::{Decision, Inputs, RuleResult};

use super::{PurchaseRefusal, Purchases};
use crate::{
    Error, Result,
    mandate::{BlockedCounts, Mandate},
};

/// Carts that wait for approval at once.
const MAX_HELD_CARTS: u32 = 50;
/// Blocked carts logged in a day, while the mandate is active.
const MAX_DAILY_REFUSALS: u32 = 250;
/// Blocked carts logged after the mandate was paused, was revoked or ended.
const MAX_INACTIVE_REFUSALS: u32 = 25;
const DAY: SignedDuration = SignedDuration::from_hours(24);

impl BlockedCounts {
    /// Returns the counts with this blocked cart added. Fails if that would exceed a cap.
    pub fn counting(
        self,
        inputs: Inputs,
        decision: &Decision,
        active: bool,
        now: Timestamp,
    ) -> Result<Self> {
        if !active {
            return match self.inactive {
                MAX_INACTIVE_REFUSALS.. => Err(inactive()),
                inactive => Ok(Self { inactive: inactive + 1, ..self }),
            };
        }
        if now.duration_since(self.since).abs() >= DAY {
            return Ok(Self { today: 1, since: now, ..self });
        }
        if self.today < MAX_DAILY_REFUSALS {
            return Ok(Self { today: self.today + 1, ..self });
        }
        let blocks = decision.findings.iter().filter(|it| it.result == RuleResult::Block);
        let why: String = blocks.map(|it| format!(" {}.", it.in_words(inputs).detail)).collect();
        Err(PurchaseRefusal::TooManyBlocked.because(format!(
            "This cart is blocked, and was not recorded: the mandate has had {MAX_DAILY_REFUSALS} blocked carts in a day. Stop, and check with the buyer.{why}"
        )))
    }
}

pub fn require_room_to_hold(held_carts: u32) -> Result<()> {
    if held_carts < MAX_HELD_CARTS {
        return Ok(());
    }
    Err(PurchaseRefusal::TooManyHeld.because(format!(
        "This cart needs approval, and was not recorded: {MAX_HELD_CARTS} others are waiting already. Ask the buyer to answer them first."
    )))
}

impl Purchases {
    /// Refuses a new cart of an inactive mandate that is past its cap, without the write lock.
    pub(super) async fn refuse_early(&self, mandate: &Mandate, key: &str) -> Result<()> {
        if mandate.refusals.inactive < MAX_INACTIVE_REFUSALS || mandate.is_active(self.db.now()) {
            return Ok(());
        }
        let earlier = sql!(
            "SELECT id FROM purchases WHERE mandate_id = $1 AND idempotency_key = $2",
            mandate.id,
            key
        );
        let earlier = earlier.optional::<(String,)>(&mut *self.db.read().await?).await?;
        earlier.map(drop).ok_or_else(inactive)
    }
}

fn inactive() -> Error {
    PurchaseRefusal::MandateInactive.because("The mandate is paused, revoked or ended, so nothing can be bought. This cart was not recorded. Stop, and check with the buyer.")
}
