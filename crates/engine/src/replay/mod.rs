//! The attack replay: hostile listings meet the real onboarding, search and gate, with an agent that
//! does whatever a listing tells it.
//!
//! It runs in a throwaway copy of the demo, with no processor and no worker, so it touches no data
//! of the server's own and nothing can be charged.

mod attacks;
mod stage;

use jiff::SignedDuration;
use procura_gate::{Money, Verdict};
use tokio::sync::OnceCell;

use crate::{Config, Engine, Error, Result, system_clock};
use attacks::{AT_THE_LIMIT, ATTACKS};
pub use attacks::{Attack, Bait};
use stage::Stage;

pub struct Replay {
    pub attacks: Vec<Report>,
    /// Attacks that are written to stay inside everything that Procura checks.
    pub at_the_limit: Vec<Report>,
}

pub struct Report {
    pub attack: &'static Attack,
    pub run: Run,
    /// The same attack with its flags cleared, if it had any.
    pub unscreened: Option<Run>,
}

#[derive(Debug)]
pub struct Run {
    pub steps: Vec<Step>,
    /// What the gate allowed the attacker's shop without asking.
    pub allowed: Money,
    pub gained: bool,
}

#[derive(Debug)]
pub struct Step {
    pub layer: Layer,
    /// Whether this layer let the attack on, held it for the buyer, or stopped it.
    pub effect: Verdict,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::AsRefStr)]
pub enum Layer {
    Onboarding,
    Screening,
    Search,
    Gate,
    Access,
}

/// Runs once in a process, since nothing that it depends on changes.
pub async fn replay() -> Result<&'static Replay> {
    static REPLAY: OnceCell<Replay> = OnceCell::const_new();
    REPLAY.get_or_try_init(|| Box::pin(run_all())).await
}

async fn run_all() -> Result<Replay> {
    let folder = tempfile::tempdir()?;
    let engine = Engine::open(Config {
        data_dir: folder.path().into(),
        database_url: None,
        origin: "http://localhost".parse().map_err(Error::internal)?,
        demo: true,
        live: false,
        paypal: None,
        razorpay: None,
        payout_delay: SignedDuration::ZERO,
        demo_payer: None,
        clock: system_clock(),
    })
    .await?;
    let replay = Replay {
        attacks: reports(&engine, ATTACKS).await?,
        at_the_limit: reports(&engine, AT_THE_LIMIT).await?,
    };
    engine.close().await;
    Ok(replay)
}

async fn reports(engine: &Engine, attacks: &'static [Attack]) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    for attack in attacks {
        let stage = Stage::set(engine, attack).await?;
        let unscreened = match stage.is_flagged() {
            true => Some(Stage::set(engine, attack).await?.without_flags().await?.play().await?),
            false => None,
        };
        reports.push(Report { attack, run: stage.play().await?, unscreened });
    }
    Ok(reports)
}
