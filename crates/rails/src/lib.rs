//! Payment processor clients behind one small trait. Nothing here knows a database.

pub mod paypal;
mod rail;

pub use rail::{
    Capture, CaptureStatus, Checkout, Order, OrderStatus, PaymentRail, RailError, ReturnUrls,
    SavedWallet, WalletLink, WalletToken,
};
