//! Notices that are worded outside the write lock, and then queued in one transaction.

use jiff::Timestamp;

use crate::{
    Result,
    db::{Conn, Tx},
    id::AccountId,
    notification::counts,
    outbox::{Notice, Topic},
};

#[derive(Default)]
pub struct Plan(Vec<Step>);

/// A person gets one notice of this name until then.
#[derive(Clone)]
pub struct Once {
    pub name: String,
    pub until: Timestamp,
}

enum Step {
    Tell { person: AccountId, notice: Notice, seq: u64 },
    TellOnce { person: AccountId, notice: Notice, once: Once },
    Withdraw { topic: Topic, path: String },
}

impl Plan {
    /// `seq` is the log record that the notice tells of.
    pub fn tell(&mut self, people: Vec<AccountId>, notice: Option<Notice>, seq: u64) {
        let Some(notice) = notice else { return };
        let step = |person| Step::Tell { person, notice: notice.clone(), seq };
        self.0.extend(people.into_iter().map(step));
    }

    pub fn tell_once(&mut self, people: Vec<AccountId>, notice: Notice, once: Once) {
        let step = |person| Step::TellOnce { person, notice: notice.clone(), once: once.clone() };
        self.0.extend(people.into_iter().map(step));
    }

    pub fn withdraw(&mut self, topic: Topic, path: String) {
        self.0.push(Step::Withdraw { topic, path });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Leaves out what was already given once, before the write lock is taken.
    pub async fn drop_given(&mut self, conn: &mut Conn, now: Timestamp) -> Result<()> {
        for step in std::mem::take(&mut self.0) {
            if let Step::TellOnce { person, once, .. } = &step
                && counts::is_counted(conn, person, &once.name, now).await?
            {
                continue;
            }
            self.0.push(step);
        }
        Ok(())
    }

    pub async fn queue(self, tx: &mut Tx) -> Result<()> {
        for step in self.0 {
            match step {
                Step::Tell { person, notice, seq } => {
                    tx.notify_of_record(&person, &notice, seq).await?;
                }
                Step::TellOnce { person, notice, once: Once { name, until } } => {
                    if until > tx.now && counts::add_one(tx, &person, &name, until).await? == 1 {
                        tx.notify(&person, &notice).await?;
                    }
                }
                Step::Withdraw { topic, path } => tx.withdraw_notices(topic, &path).await?,
            }
        }
        Ok(())
    }
}
