//! The worker's part: finding what to tell, and sending it.

use std::{sync::Arc, time::Duration};

use procura_channels::{Address, Failure, Message};
use secrecy::ExposeSecret;
use tokio::{task::JoinSet, time::sleep};

use super::{
    Notifications,
    gathering::{Gathered, gather},
};
use crate::{
    Error, Result,
    outbox::{Channel, Claim, claim_channels},
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const REMINDER_INTERVAL: Duration = Duration::from_secs(30);
/// More than one person's channels, so that one person's slow hosts delay nobody else.
const CHANNELS_AT_ONCE: usize = 32;

impl Notifications {
    /// Runs forever. A message that is cut off by a stop is sent again when its lease ends.
    pub(crate) async fn keep_telling(self: &Arc<Self>) {
        let reading = async {
            loop {
                report(self.read_log().await, "read the log for notifications");
                sleep(POLL_INTERVAL).await;
            }
        };
        let reminding = async {
            loop {
                report(self.remind().await, "look for reminders");
                sleep(REMINDER_INTERVAL).await;
            }
        };
        let sending = async {
            let mut running = JoinSet::new();
            loop {
                report(self.start_sending(&mut running).await, "claim channels");
                tokio::select! {
                    () = sleep(POLL_INTERVAL) => {}
                    Some(_) = running.join_next() => while running.try_join_next().is_some() {},
                }
            }
        };
        tokio::join!(reading, reminding, sending);
    }

    /// One pass of [`Self::keep_telling`], for a caller that controls the clock.
    pub(crate) async fn tell_now(self: &Arc<Self>) -> Result<()> {
        if self.sender.is_none() {
            return Ok(());
        }
        self.read_log().await?;
        self.remind().await?;
        let mut running = JoinSet::new();
        loop {
            self.start_sending(&mut running).await?;
            if running.join_next().await.is_none() {
                return Ok(());
            }
        }
    }

    async fn start_sending(self: &Arc<Self>, running: &mut JoinSet<()>) -> Result<()> {
        for claim in claim_channels(&self.db, CHANNELS_AT_ONCE - running.len()).await? {
            let this = self.clone();
            running.spawn(async move { report(this.deliver(claim).await, "send notifications") });
        }
        Ok(())
    }

    async fn deliver(&self, claim: Claim) -> Result<()> {
        let waiting = claim.waiting(&mut *self.db.read().await?).await?;
        let Some(Gathered { message, unsent_warning }) = gather(&self.site, &waiting) else {
            return Ok(());
        };
        let sent = self.send(&claim.channel, &message).await;
        // A crash before this commit sends the message again.
        let mut tx = self.db.begin_in_group().await?;
        claim.finish(&mut tx, &sent, unsent_warning).await?;
        tx.commit().await
    }

    pub(super) async fn send(&self, channel: &Channel, message: &Message) -> Result<(), Failure> {
        let ours = |error: Error| Failure::Other(error.public_message());
        let sender = self.sender.as_ref();
        let sender =
            sender.ok_or_else(|| Failure::Other("this server sends nothing".to_owned()))?;
        let (to, from) =
            (self.address_of(channel).map_err(ours)?, self.push_identity().map_err(ours)?);
        sender.send(&to, message, from).await.inspect_err(|why| {
            let (kind, id) = (channel.kind.as_ref(), &channel.id);
            tracing::warn!(kind, channel = %id, %why, "a notification was not taken");
        })
    }

    pub(super) fn address_of(&self, channel: &Channel) -> Result<Address> {
        let text =
            self.payments.vault()?.decrypt(&channel.account_id, &channel.encrypted_address)?;
        Address::parse(channel.kind, text.expose_secret()).map_err(Error::internal)
    }
}

fn report(result: Result<()>, task: &str) {
    if let Err(error) = result {
        tracing::error!(%error, "could not {task}");
    }
}
