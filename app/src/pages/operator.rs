//! The operator's view: purchases, and the jobs that move their money.

use jiff::tz::TimeZone;
use leptos::prelude::*;
use procura_engine::{Job, JobAttempt, JobKind, JobState, Result};

use super::dashboard::ledger;
use crate::{
    Visit,
    page::{Address, Page},
    parts::{Badge, Empty, Heading, LiveRegion, Panel, When},
    ui::{Glyph, Tone},
};

pub async fn load(visit: Visit, address: Address) -> Result<Page> {
    let jobs = visit.engine.jobs(visit.account()?).await?;
    let purchases = ledger(&visit, "Purchases", "/operator", address.query()?).await?;
    let list = if jobs.is_empty() {
        view! { <Empty glyph=Glyph::CLOCK title="No jobs yet" text="A job is queued in the same transaction that allows or holds a cart." /> }.into_any()
    } else {
        view! { <ul class="rows">{jobs.into_iter().map(|(job, attempts)| view! { <JobRow job attempts /> }).collect_view()}</ul> }.into_any()
    };
    let body = view! {
        <Heading title="Operations" lead="In the demo you operate your own purchases, and see nobody else's." />
        {purchases}
        <Panel title="Payment jobs"><LiveRegion id="jobs">{list}</LiveRegion></Panel>
    };
    Ok(Page::new("Operations", body).live())
}

#[component]
fn JobRow(job: Job, attempts: Vec<JobAttempt>) -> impl IntoView {
    let name = match job.kind {
        JobKind::Charge => "Charge",
        JobKind::ExpireApproval => "Release if unanswered",
    };
    let (tone, glyph, text) = match job.state {
        JobState::Queued => (Tone::Quiet, Glyph::CLOCK, "Queued"),
        JobState::Running => (Tone::Info, Glyph::CLOCK, "Running"),
        JobState::Done => (Tone::Good, Glyph::CHECK, "Done"),
        JobState::Stuck => (Tone::Bad, Glyph::CROSS, "Stuck"),
    };
    let due = job.run_at.filter(|_| job.state == JobState::Queued);
    let history = attempts.into_iter().map(|JobAttempt { number, at, note }| view! {
        <p class="text-muted">{format!("Attempt {number}, ")}<When at zone=TimeZone::UTC />{format!(": {note}")}</p>
    });
    view! {
        <li class="flex items-start justify-between gap-4 text-sm" data-testid="job">
            <div class="min-w-0 space-y-1">
                <p class="font-medium">
                    {format!("{name} · ")}
                    <a href=format!("/purchases/{}", job.subject_id) class="link">{format!("purchase {:.8}", job.subject_id)}</a>
                </p>
                {due.map(|at| view! { <p class="text-muted">"Due "<When at zone=TimeZone::UTC /></p> })}
                {history.collect_view()}
            </div>
            <Badge tone glyph text />
        </li>
    }
}
