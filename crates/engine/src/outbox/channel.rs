//! The stored channel.

use jiff::Timestamp;
use procura_channels::{Failure, Kind};
use strum::{AsRefStr, EnumString};

use super::Topic;
use crate::{
    Error, Result,
    db::{Conn, FromRow, Row, Tx},
    id::{AccountId, ChannelId, new_id},
};

#[derive(Clone, Debug)]
pub struct Channel {
    pub id: ChannelId,
    pub(crate) account_id: AccountId,
    pub kind: Kind,
    /// An email address, a URL's host or a device's name.
    pub label: String,
    pub(crate) encrypted_address: String,
    pub state: ChannelState,
    pub muted: Vec<Topic>,
    pub last_result: Option<LastResult>,
    /// Notices that it has not taken yet.
    pub waiting: u32,
    /// Notices that grew too old to send.
    pub given_up: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, AsRefStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ChannelState {
    /// An email address, which gets nothing but its code.
    Unconfirmed,
    Active,
    /// The push service said that it will never work again.
    Gone,
    /// Removed, and kept until its last warnings have been sent.
    Closing,
}

stored_by_name!(ChannelState, Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LastResult {
    pub at: Timestamp,
    /// `None` if the message was taken.
    pub problem: Option<String>,
}

pub struct NewChannel<'a> {
    pub account_id: &'a AccountId,
    pub kind: Kind,
    pub label: &'a str,
    pub encrypted_address: String,
    pub muted: &'a [Topic],
    pub passkey_id: Option<String>,
}

macro_rules! select_channels {
    ($rest:literal) => {
        concat!(
            "SELECT c.*, (SELECT COUNT(*) FROM notification_outbox WHERE channel_id = c.id) AS waiting
             FROM notification_channels c ",
            $rest
        )
    };
}

impl NewChannel<'_> {
    /// It starts unconfirmed.
    pub async fn insert(self, tx: &mut Tx) -> Result<Channel> {
        let id = ChannelId::from(new_id());
        sql!(
            "INSERT INTO notification_channels (id, account_id, kind, label, address, state, muted, passkey_id, since_seq, created_at)
             VALUES ($1, $2, $3, $4, $5, 'unconfirmed', $6, $7, 0, $8)",
            id, self.account_id, self.kind, self.label, self.encrypted_address, between_commas(self.muted),
            self.passkey_id, tx.now,
        )
        .run(tx.conn())
        .await?;
        Channel::load(tx.conn(), &id).await
    }
}

impl Channel {
    /// Such as `Email (ana@example.com)`.
    pub fn name(&self) -> String {
        format!("{} ({})", self.kind.label(), self.label)
    }

    /// Oldest first.
    pub(crate) async fn of(conn: &mut Conn, account_id: &AccountId) -> Result<Vec<Self>> {
        let query = select_channels!(
            "WHERE c.account_id = $1 AND c.state <> 'closing' ORDER BY c.created_at, c.id"
        );
        sql!(query, account_id).all(conn).await
    }

    pub(crate) async fn owned(
        conn: &mut Conn,
        account_id: &AccountId,
        id: &ChannelId,
    ) -> Result<Self> {
        let mut channels = Self::of(conn, account_id).await?.into_iter();
        channels.find(|channel| channel.id == *id).ok_or(Error::NotFound("channel"))
    }

    pub(super) async fn load(conn: &mut Conn, id: &ChannelId) -> Result<Self> {
        sql!(select_channels!("WHERE c.id = $1"), id).one(conn).await
    }

    /// It is told of what is logged from this transaction on.
    pub(crate) async fn activate(&mut self, tx: &mut Tx) -> Result<()> {
        self.state = ChannelState::Active;
        let update = "UPDATE notification_channels SET state = 'active', since_seq = (SELECT next_seq FROM log_head) WHERE id = $1";
        sql!(update, self.id).run(tx.conn()).await.map(drop)
    }

    pub(crate) async fn mute(&self, tx: &mut Tx, topics: &[Topic]) -> Result<()> {
        let update = "UPDATE notification_channels SET muted = $2 WHERE id = $1";
        sql!(update, self.id, between_commas(topics)).run(tx.conn()).await.map(drop)
    }

    /// Deletes it with its notices, and tells nobody.
    pub(crate) async fn delete(&self, tx: &mut Tx) -> Result<()> {
        let delete = "DELETE FROM notification_channels WHERE id = $1";
        sql!(delete, self.id).run(tx.conn()).await.map(drop)
    }

    /// Records how a message fared. One that is taken ends the wait after earlier failures.
    pub(crate) async fn note_result(&self, tx: &mut Tx, sent: &Result<(), Failure>) -> Result<()> {
        let problem = sent.as_ref().err().map(Failure::to_string);
        let note = "UPDATE notification_channels SET result_at = $2, problem = $3 WHERE id = $1";
        sql!(note, self.id, tx.now, problem).run(tx.conn()).await?;
        match sent {
            Ok(()) => {
                let mend = "UPDATE notification_channels SET failures = 0, wait_millis = 0 WHERE id = $1 AND failures > 0";
                sql!(mend, self.id).run(tx.conn()).await.map(drop)
            }
            Err(Failure::Gone) => tx.mark_gone(self).await,
            Err(Failure::Other(_)) => Ok(()),
        }
    }
}

impl Tx {
    pub(crate) async fn delete_channels(&mut self, account_id: &AccountId) -> Result<()> {
        let delete = "DELETE FROM notification_channels WHERE account_id = $1";
        sql!(delete, account_id).run(self.conn()).await.map(drop)
    }
}

fn between_commas(topics: &[Topic]) -> String {
    topics.iter().fold(",".to_owned(), |text, topic| text + topic.as_ref() + ",")
}

impl FromRow for Channel {
    fn from_row(row: &Row) -> Result<Self> {
        let (result_at, problem) = (row.get::<Option<_>>("result_at")?, row.get("problem")?);
        let muted: String = row.get("muted")?;
        Ok(Self {
            id: row.get("id")?,
            account_id: row.get("account_id")?,
            kind: row.get("kind")?,
            label: row.get("label")?,
            encrypted_address: row.get("address")?,
            state: row.get("state")?,
            muted: muted.split(',').filter_map(|name| name.parse().ok()).collect(),
            last_result: result_at.map(|at| LastResult { at, problem }),
            waiting: row.get("waiting")?,
            given_up: row.get("given_up")?,
        })
    }
}
