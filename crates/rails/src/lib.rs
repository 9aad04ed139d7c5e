//! Payment processor clients behind one small trait. Nothing here knows a database.

pub mod paypal;
mod rail;
mod settlement;
pub mod x402;

pub use rail::{
    Capture, CaptureStatus, Checkout, Order, OrderStatus, PaymentRail, RailError, ReturnUrls,
    SavedWallet, WalletLink, WalletToken,
};
pub use settlement::{
    Dispute, DisputeStatus, EventSubject, Evidence, Payout, PayoutOrder, PayoutStatus, Refund,
    RefundStatus, Settlement, Shipment, Statement,
};
