//! The test buyer: their cart, and waiting for them to approve it.

use std::time::Duration;

use procura_gate::{Cart, CartItem, Category, Currency, Seller};
use procura_rails::{Capture, CaptureStatus, Order, OrderStatus, PaymentRail, RailError};
use tokio::time::{Instant, sleep};

use super::checklist::{Obstacle, Yield};

const POLL: Duration = Duration::from_secs(2);
pub const TOO_SLOW: Obstacle = Obstacle::Other("The test buyer did not approve it in time.");

/// One item of 1.00, which is the least that Razorpay takes.
pub fn cart(currency: Currency) -> Cart {
    let item = CartItem {
        sku: "DOCTOR".to_owned(),
        title: "Test item".to_owned(),
        category: Category::Groceries,
        unit_price_cents: 100,
        quantity: 1,
    };
    let seller = Seller { slug: "procura-doctor".to_owned(), name: "Procura doctor".to_owned() };
    Cart::new(seller, currency, vec![item], Vec::new())
}

/// Repeats `look` while its result is `unfinished`, for at most `patience`.
pub async fn poll<T, F: Future<Output = T>>(
    patience: Duration,
    look: impl Fn() -> F,
    unfinished: impl Fn(&T) -> bool,
) -> Option<T> {
    let deadline = Instant::now() + patience;
    loop {
        let seen = look().await;
        if !unfinished(&seen) {
            return Some(seen);
        }
        if Instant::now() >= deadline {
            return None;
        }
        sleep(POLL).await;
    }
}

pub async fn wait_for_approval(
    rail: &dyn PaymentRail,
    order: Order<'_>,
    order_id: &str,
    patience: Duration,
) -> Yield<()> {
    let waiting = |status: &_| *status == Ok(OrderStatus::AwaitingBuyer);
    poll(patience, || rail.look_up(order, order_id), waiting).await.map(drop).ok_or(TOO_SLOW)
}

/// A capture that is pending or declined is no success.
pub fn completed(capture: Capture) -> Result<Capture, RailError> {
    match &capture.status {
        CaptureStatus::Completed => Ok(capture),
        CaptureStatus::Pending { reason } => {
            Err(RailError::Declined(format!("The capture is pending: {reason}")))
        }
        CaptureStatus::Declined { reason } => {
            Err(RailError::Declined(format!("The capture was declined: {reason}")))
        }
    }
}
