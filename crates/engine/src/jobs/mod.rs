//! Work that outlives a request. A job is queued inside its caller's transaction, runs under a
//! lease, and keeps the history of its attempts.

mod worker;

use jiff::Timestamp;
use strum::{AsRefStr, EnumString};

use crate::{
    Account, Engine, Result,
    random::new_id,
    store::{FromRow, Row, Write},
};

const MAX_LISTED: u32 = 50;
const MAX_LISTED_ATTEMPTS: u32 = 10;

#[derive(Clone, Debug)]
pub struct Job {
    pub id: String,
    account_id: String,
    pub kind: JobKind,
    /// The purchase that it works on.
    pub subject_id: String,
    pub state: JobState,
    pub run_at: Option<Timestamp>,
    pub attempts: u32,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug)]
pub struct JobAttempt {
    pub number: u32,
    pub at: Timestamp,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, AsRefStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum JobKind {
    Charge,
    ExpireApproval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, AsRefStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Done,
    /// Code can do no more, and it waits for the operator.
    Stuck,
}

stored_by_name!(JobKind, JobState);

/// How an attempt ended, with a note for the job's history.
pub(crate) enum Next {
    Done(String),
    Retry(String),
    Stuck(String),
}

impl Engine {
    /// The newest jobs on this account's purchases, each with its latest attempts.
    pub async fn jobs(&self, account: &Account) -> Result<Vec<(Job, Vec<JobAttempt>)>> {
        let mut db = self.store.read().await?;
        let jobs: Vec<Job> = sql!(
            "SELECT * FROM jobs WHERE account_id = $1 ORDER BY created_at DESC, id LIMIT $2",
            account.id,
            MAX_LISTED
        )
        .all(&mut db)
        .await?;
        let mut listed = Vec::new();
        for job in jobs {
            let rows = sql!("SELECT attempt, at, note FROM job_attempts WHERE job_id = $1 ORDER BY attempt DESC LIMIT $2", job.id, MAX_LISTED_ATTEMPTS)
                .all(&mut db)
                .await?;
            listed.push((
                job,
                rows.into_iter()
                    .map(|(number, at, note)| JobAttempt { number, at, note })
                    .collect(),
            ));
        }
        Ok(listed)
    }
}

impl Write {
    pub(crate) async fn queue(
        &mut self,
        kind: JobKind,
        account_id: &str,
        subject_id: &str,
        due: Timestamp,
    ) -> Result<()> {
        sql!(
            "INSERT INTO jobs (id, account_id, kind, subject_id, state, run_at, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
            new_id(), account_id, kind, subject_id, JobState::Queued, due, self.now,
        )
        .run(self.db())
        .await?;
        self.wake_worker();
        Ok(())
    }

    /// Removes the subject's jobs that never started, such as a timer that is no longer needed.
    pub(crate) async fn drop_waiting_jobs(&mut self, subject_id: &str) -> Result<()> {
        sql!("DELETE FROM jobs WHERE subject_id = $1 AND attempts = 0", subject_id)
            .run(self.db())
            .await
            .map(drop)
    }
}

impl FromRow for Job {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            account_id: row.get("account_id")?,
            kind: row.get("kind")?,
            subject_id: row.get("subject_id")?,
            state: row.get("state")?,
            run_at: row.get("run_at")?,
            attempts: row.get("attempts")?,
            created_at: row.get("created_at")?,
        })
    }
}
