//! Queueing a notice, in the transaction of the change that it tells of.

use super::{Channel, Notice, Topic};
use crate::{
    Result,
    db::{Batch, Tx},
    id::{AccountId, ChannelId},
};

const PAGE: &str = "/notifications";

/// Which channels to close.
pub enum Closing<'a> {
    One(&'a ChannelId),
    AddedBy { passkey_id: &'a str },
    AllOf(&'a AccountId),
    Everyones,
}

impl Notice {
    /// A warning about the person's own channels.
    pub(crate) fn about_channels(title: &str, body: &str) -> Self {
        Self::new(Topic::Account, title, body, PAGE)
    }
}

impl Tx {
    /// Queues the notice for each of the person's channels that takes its topic. They may have none.
    pub async fn notify(&mut self, person: &AccountId, notice: &Notice) -> Result<()> {
        self.notify_of_record(person, notice, u64::MAX).await
    }

    /// Leaves out the channels that were added after log record `seq`.
    pub(crate) async fn notify_of_record(
        &mut self,
        person: &AccountId,
        notice: &Notice,
        seq: u64,
    ) -> Result<()> {
        let numbered = sql!(
            "UPDATE notification_channels SET queued = queued + 1
             WHERE account_id = $1 AND state = 'active' AND since_seq <= $2 AND muted NOT LIKE $3
             RETURNING id, queued",
            person,
            seq,
            format!("%,{},%", notice.topic.as_ref()),
        );
        let numbered = numbered.all(self.conn()).await?;
        self.insert_notices(numbered, notice).await
    }

    /// Takes back what has not been sent yet, because it is no longer true.
    pub(crate) async fn withdraw_notices(&mut self, topic: Topic, path: &str) -> Result<()> {
        let delete = "DELETE FROM notification_outbox WHERE path = $1 AND topic = $2";
        sql!(delete, path, topic).run(self.conn()).await.map(drop)
    }

    /// Removes channels. Each that works still gets the warnings about the account that wait for
    /// it, and then `why`, so that removing a channel hides nothing.
    pub(crate) async fn close_channels(&mut self, which: Closing<'_>, why: &str) -> Result<()> {
        let (id, passkey_id, account_id) = match which {
            Closing::One(id) => (Some(id), None, None),
            Closing::AddedBy { passkey_id } => (None, Some(passkey_id), None),
            Closing::AllOf(account_id) => (None, None, Some(account_id)),
            Closing::Everyones => (None, None, None),
        };
        macro_rules! chosen {
            ($change:literal, $rest:literal) => {
                sql!(
                    concat!($change, " WHERE ($1 IS NULL OR id = $1) AND ($2 IS NULL OR passkey_id = $2) AND ($3 IS NULL OR account_id = $3) ", $rest),
                    id, passkey_id, account_id,
                )
            };
        }
        chosen!("DELETE FROM notification_channels", "AND state IN ('unconfirmed', 'gone')")
            .run(self.conn())
            .await?;
        let numbered = chosen!(
            "UPDATE notification_channels SET state = 'closing', queued = queued + 1",
            "AND state = 'active' RETURNING id, queued"
        );
        let numbered: Vec<(ChannelId, u64)> = numbered.all(self.conn()).await?;
        let drop_others = "DELETE FROM notification_outbox WHERE topic <> 'account' AND channel_id IN (SELECT id FROM batch)";
        Batch::of(&numbered, |(id, _)| cells! { id: id }).run(self.conn(), drop_others).await?;
        self.insert_notices(
            numbered,
            &Notice::about_channels("Notifications here have stopped", why),
        )
        .await
    }

    /// Stops using a channel that can never work again, and tells the person's others.
    pub(super) async fn mark_gone(&mut self, channel: &Channel) -> Result<()> {
        let delete = "DELETE FROM notification_outbox WHERE channel_id = $1";
        sql!(delete, channel.id).run(self.conn()).await?;
        let mark =
            "UPDATE notification_channels SET state = 'gone' WHERE id = $1 AND state = 'active'";
        if sql!(mark, channel.id).run(self.conn()).await? == 0 {
            return Ok(());
        }
        let body = format!(
            "{} no longer takes notifications. Add it again on that device.",
            channel.name()
        );
        self.notify(
            &channel.account_id,
            &Notice::about_channels("A channel has stopped working", &body),
        )
        .await
    }

    async fn insert_notices(
        &mut self,
        numbered: Vec<(ChannelId, u64)>,
        notice: &Notice,
    ) -> Result<()> {
        let (Notice { topic, title, body, path }, now) = (notice, self.now);
        let rows = Batch::of(numbered, |(channel_id, number)| {
            cells! {
                channel_id: channel_id,
                number: number,
                topic: topic,
                title: title,
                body: body,
                path: path,
                gap_millis: topic.gap().as_secs() * 1_000,
                created_at: now,
            }
        });
        rows.insert(self.conn(), "notification_outbox").await
    }
}
