use async_trait::async_trait;
use jiff::Timestamp;
use procura_gate::{Cart, Money};
use secrecy::SecretString;
use url::Url;

/// A way to take money from a buyer. Every call may be repeated with the same arguments without
/// moving money twice, for as long as [`PaymentRail::replay_window_secs`] says.
#[async_trait]
pub trait PaymentRail: Send + Sync {
    /// How long the processor remembers a charge's request id.
    fn replay_window_secs(&self) -> i64;

    /// Starts saving a wallet, with no purchase. `link_id` is unique to this attempt.
    async fn begin_wallet_link(
        &self,
        link_id: &str,
        urls: &ReturnUrls,
    ) -> Result<WalletLink, RailError>;

    /// Finishes the link once the buyer has approved it on the processor's page.
    async fn finish_wallet_link(&self, setup_id: &str) -> Result<SavedWallet, RailError>;

    /// Succeeds too when the processor no longer knows the wallet.
    async fn unlink_wallet(&self, wallet: &WalletToken) -> Result<(), RailError>;

    /// Charges a saved wallet with the buyer absent.
    async fn charge(&self, order: Order<'_>, wallet: &WalletToken) -> Result<Capture, RailError>;

    /// Opens an order for the buyer to approve on the processor's page. No money moves.
    async fn open_checkout(
        &self,
        order: Order<'_>,
        urls: &ReturnUrls,
    ) -> Result<Checkout, RailError>;

    /// Takes the money for an order that the buyer approved.
    async fn capture(&self, order: Order<'_>, order_id: &str) -> Result<Capture, RailError>;

    async fn look_up(&self, order: Order<'_>, order_id: &str) -> Result<OrderStatus, RailError>;
}

/// What to pay for. Request ids and the invoice id are derived from the purchase id.
#[derive(Clone, Copy, Debug)]
pub struct Order<'a> {
    pub purchase_id: &'a str,
    pub cart: &'a Cart,
}

#[derive(Clone, Debug)]
pub struct ReturnUrls {
    pub approved: Url,
    pub cancelled: Url,
}

#[derive(Clone, Debug)]
pub struct WalletLink {
    pub setup_id: String,
    pub approve_url: Url,
}

/// The processor's name for a saved wallet. With our credentials it is enough to charge it.
pub type WalletToken = SecretString;

#[derive(Clone, Debug)]
pub struct SavedWallet {
    pub token: WalletToken,
    /// How the buyer recognises it, such as the account's email address.
    pub label: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Checkout {
    pub order_id: String,
    pub approve_url: Url,
}

/// A capture whose amount and currency are those of the order that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capture {
    pub order_id: String,
    pub capture_id: String,
    pub amount: Money,
    pub status: CaptureStatus,
    /// `None` when the processor gave no time.
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaptureStatus {
    Completed,
    Pending { reason: String },
    Declined { reason: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OrderStatus {
    AwaitingBuyer,
    Approved,
    Captured(Capture),
    /// Voided, or purged after the buyer abandoned it.
    Gone,
}

/// Each variant says what is known about the money. Texts hold the processor's code and debug id,
/// and never a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RailError {
    /// The processor considered the payment and refused it. No money moved.
    #[error("{0}")]
    Declined(String),
    /// The saved wallet was deleted or cancelled. This request moved no money.
    #[error("the saved wallet no longer works: {0}")]
    WalletGone(String),
    /// The buyer has not approved on the processor's page.
    #[error("the buyer has not approved it")]
    NotApproved,
    /// This request is wrong or not permitted, and moved no money. Repeating it will not help.
    #[error("{0}")]
    Rejected(String),
    /// This request certainly did not act: no connection, no access token, or a rate limit.
    #[error("{0}")]
    NotSent(String),
    /// Money may have moved. Ask again with the same arguments.
    #[error("{0}")]
    InDoubt(String),
}
