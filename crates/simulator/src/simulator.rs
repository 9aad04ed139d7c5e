use std::{net::Ipv4Addr, path::PathBuf, sync::Arc};

use axum::Router;
use tokio::{net::TcpListener, task::JoinHandle};
use url::Url;

use crate::{
    CaptureEntry, Fault, Operation, SimulatorError,
    api::{self, Api},
    approval::{self, Subject},
    books::{Books, Store},
    pages,
};

/// A running PayPal simulator. It serves until the last clone is dropped.
#[derive(Clone)]
pub struct Simulator(Arc<Running>);

#[derive(Clone, Debug)]
pub struct SimulatorConfig {
    /// A SQLite file of the simulator's own, made if it is missing.
    pub database: PathBuf,
    /// Where a browser reaches the router that [`Simulator::pages`] is merged into.
    pub public_origin: Url,
}

struct Running {
    api: Arc<Api>,
    server: JoinHandle<()>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Simulator {
    /// Serves the API on a free loopback port, with credentials that are new at each start.
    pub async fn start(config: SimulatorConfig) -> Result<Self, SimulatorError> {
        let store = Store::open(&config.database).await?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = Url::parse(&format!("http://{}", listener.local_addr()?))?;
        let api = Arc::new(Api::new(store, url, config.public_origin));
        let server = tokio::spawn(api::serve(listener, Arc::clone(&api)));
        Ok(Self(Arc::new(Running { api, server })))
    }

    pub fn api_url(&self) -> Url {
        self.0.api.url.clone()
    }

    pub fn client_id(&self) -> String {
        self.0.api.oauth.client_id.clone()
    }

    pub fn client_secret(&self) -> String {
        self.0.api.oauth.client_secret.clone()
    }

    /// The buyer's approval pages, under `/simulator/paypal/`.
    pub fn pages(&self) -> Router {
        pages::router(self.clone())
    }

    /// Does what the buyer's Approve button does for a wallet.
    pub async fn approve_wallet(&self, setup_id: &str) -> Result<(), SimulatorError> {
        self.approve(Subject::Wallet, setup_id).await
    }

    /// Does what the buyer's Approve button does for an order. No money moves until the capture.
    pub async fn approve_order(&self, order_id: &str) -> Result<(), SimulatorError> {
        self.approve(Subject::Order, order_id).await
    }

    /// Cancels one saved wallet, as its owner can at PayPal.
    pub async fn revoke_wallet(&self, token: &str) -> Result<(), SimulatorError> {
        let mut books = self.books().await?;
        if !books.delete_wallet(token).await? {
            return Err(SimulatorError::Unknown("wallet"));
        }
        books.commit().await
    }

    /// Cancels every saved wallet.
    pub async fn revoke_wallets(&self) -> Result<(), SimulatorError> {
        let mut books = self.books().await?;
        books.delete_wallets().await?;
        books.commit().await
    }

    /// Every capture, declined ones too, oldest first.
    pub async fn captures(&self) -> Result<Vec<CaptureEntry>, SimulatorError> {
        self.books().await?.captures().await
    }

    /// Ends a PENDING capture as COMPLETED or DECLINED.
    pub async fn settle_pending(
        &self,
        capture_id: &str,
        completed: bool,
    ) -> Result<(), SimulatorError> {
        let mut books = self.books().await?;
        books.settle_pending(capture_id, completed).await?;
        books.commit().await
    }

    /// Ages access tokens, request ids and approval links. The new time survives a restart.
    pub async fn advance_clock(&self, secs: i64) -> Result<(), SimulatorError> {
        let mut books = self.books().await?;
        books.advance_clock(secs).await?;
        books.commit().await
    }

    /// Faults with the same operation and subject strike in the order given.
    pub fn inject(&self, fault: Fault) {
        self.0.api.faults().add(fault);
    }

    pub fn clear_faults(&self) {
        self.0.api.faults().clear();
    }

    /// How many requests for an operation have arrived since the start, refused ones too.
    pub fn requests(&self, operation: Operation) -> u64 {
        self.0.api.faults().requests(operation)
    }

    pub(crate) async fn books(&self) -> Result<Books, SimulatorError> {
        self.0.api.store.begin().await
    }

    async fn approve(&self, subject: Subject, id: &str) -> Result<(), SimulatorError> {
        let mut books = self.books().await?;
        approval::approve(&mut books, subject, id).await?;
        books.commit().await
    }
}

impl std::fmt::Debug for Simulator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Simulator").field(&self.0.api.url.as_str()).finish()
    }
}
