//! A period's purchases summed in at most a few hundred steps, however many they are.

use jiff::Timestamp;
use procura_gate::PeriodBounds;

use super::Mandate;
use crate::{
    Purchase, Result,
    store::{Batch, Db},
};

const MOST_STEPS: i64 = 200;
const DAY_MILLIS: i64 = 86_400_000;

/// The stored tally of `$1` counts only while its `since` and `step_millis` are `$2` and `$3`.
macro_rules! from_tally {
    () => {
        " FROM tally WHERE mandate_id = $1 AND since = $2 AND step_millis = $3"
    };
}

macro_rules! from_purchases {
    () => {
        " MAX(decided_at), CAST(SUM(spent_cents) AS BIGINT), CAST(SUM(held_cents) AS BIGINT), COUNT(*)
          FROM purchases WHERE mandate_id = $1 AND decided_at >= $2 AND counted = 1 GROUP BY decided_at / $3"
    };
}

pub struct Tally<'a> {
    mandate_id: &'a str,
    pub(super) since: Timestamp,
    pub(super) step_millis: i64,
}

/// New purchases, at most one of each mandate, whose tallies were found or built in this write.
#[derive(Default)]
pub struct NewHolds(Batch);

/// What one purchase adds to its step.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Share {
    spent_cents: i64,
    held_cents: i64,
}

impl<'a> Tally<'a> {
    pub fn of(mandate: &'a Mandate, period: Option<PeriodBounds>, now: Timestamp) -> Self {
        let (start, end) = period.map_or((mandate.created_at, now), |it| (it.start, it.end));
        let span_millis = (end.as_millisecond() - start.as_millisecond()).max(DAY_MILLIS);
        Self {
            mandate_id: &mandate.id,
            since: period.map_or(Timestamp::UNIX_EPOCH, |period| period.start),
            // A power of two, so that a budget with no period is tallied anew only as its age doubles.
            step_millis: 2 << (span_millis / MOST_STEPS).ilog2(),
        }
    }

    /// Oldest first: a time, what was paid then, and what is still held from then.
    pub async fn steps(&self, db: &mut Db) -> Result<Vec<(Timestamp, i64, i64)>> {
        let stored = concat!(
            "SELECT last_at, spent_cents, held_cents",
            from_tally!(),
            " AND counted > 0 ORDER BY step"
        );
        let steps = sql!(stored, self.mandate_id, self.since, self.step_millis).all(db).await?;
        if !steps.is_empty() {
            return Ok(steps);
        }
        let summed = concat!("SELECT", from_purchases!(), " ORDER BY 1");
        sql!(summed, self.mandate_id, self.since, self.step_millis).all(db).await
    }

    /// Builds the tally that a new period or revision needs, inside a write. Returns paid and held.
    pub async fn rebuild(&self, db: &mut Db) -> Result<(i64, i64)> {
        sql!("DELETE FROM tally WHERE mandate_id = $1", self.mandate_id).run(db).await?;
        let build = concat!(
            "INSERT INTO tally (mandate_id, since, step_millis, step, last_at, spent_cents, held_cents, counted)
             SELECT $1, $2, $3, decided_at / $3,",
            from_purchases!()
        );
        sql!(build, self.mandate_id, self.since, self.step_millis).run(db).await?;
        Ok(self.stored_sums(db).await?.unwrap_or_default())
    }

    /// Paid and held.
    pub async fn sums(&self, db: &mut Db) -> Result<(i64, i64)> {
        if let Some(sums) = self.stored_sums(db).await? {
            return Ok(sums);
        }
        let steps = self.steps(db).await?;
        Ok((steps.iter().map(|step| step.1).sum(), steps.iter().map(|step| step.2).sum()))
    }

    async fn stored_sums(&self, db: &mut Db) -> Result<Option<(i64, i64)>> {
        let query = concat!(
            "SELECT CAST(SUM(spent_cents) AS BIGINT), CAST(SUM(held_cents) AS BIGINT)",
            from_tally!()
        );
        let (spent_cents, held_cents): (Option<i64>, Option<i64>) =
            sql!(query, self.mandate_id, self.since, self.step_millis).one(db).await?;
        Ok(spent_cents.zip(held_cents))
    }
}

impl NewHolds {
    pub fn add(&mut self, tally: &Tally<'_>, at: Timestamp, held_cents: i64) {
        self.0.push(cells! {
            mandate_id: tally.mandate_id,
            since: tally.since,
            step_millis: tally.step_millis,
            step: at.as_millisecond() / tally.step_millis,
            last_at: at,
            spent_cents: 0_i64,
            held_cents: held_cents,
            counted: 1_i64,
        });
    }

    pub async fn save(self, db: &mut Db) -> Result<()> {
        let add = "ON CONFLICT (mandate_id, step) DO UPDATE SET last_at = excluded.last_at,
            held_cents = tally.held_cents + excluded.held_cents, counted = tally.counted + 1";
        self.0.upsert(db, "tally", add).await
    }
}

impl Purchase {
    pub(crate) fn share(&self) -> Share {
        let held_cents = if self.state.holds() { self.cart().total_cents } else { 0 };
        Share { spent_cents: self.spent_cents, held_cents }
    }

    /// Carries a change of state into the tally. A purchase of an earlier period is not in it.
    pub(crate) async fn retally(&self, db: &mut Db, before: Share, released: bool) -> Result<()> {
        let after = self.share();
        if after == before && !released {
            return Ok(());
        }
        sql!(
            "UPDATE tally SET spent_cents = spent_cents + $3, held_cents = held_cents + $4, counted = counted - $5
             WHERE mandate_id = $1 AND since <= $2 AND step = $2 / step_millis",
            self.mandate_id,
            self.decided_at(),
            after.spent_cents - before.spent_cents,
            after.held_cents - before.held_cents,
            released,
        )
        .run(db)
        .await
        .map(drop)
    }
}
