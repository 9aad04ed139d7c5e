//! Adding, changing, trying and removing a person's channels. Adding one sends their purchases
//! somewhere new, and changing or removing one could silence a warning, so each takes a passkey and
//! is told to their channels.

use procura_channels::{Address, Kind, Message};
use serde::Serialize;

use super::{NotificationRefusal, Notifications, counts::Allowance};
use crate::{
    Error, Result,
    db::Tx,
    id::{AccountId, ChannelId},
    identity::{Account, Action, Confirmed, Profile},
    outbox::{Channel, ChannelState, Closing, NewChannel, Notice, Topic},
    validate::single_line,
};

const MAX_CHANNELS: usize = 10;
const MAX_DEVICE_NAME_CHARS: usize = 40;
/// A mailbox already gets the processor's own receipts.
const MUTED_FOR_EMAIL: [Topic; 2] = [Topic::Answer, Topic::Payment];
const ADDITIONS: Allowance = Allowance {
    name: "additions",
    most: 20,
    hours: 24,
    refusal: "You can add 20 channels a day. Try again tomorrow.",
};
const TESTS: Allowance = Allowance {
    name: "tests",
    most: 20,
    hours: 1,
    refusal: "You can send 20 tests an hour. Try again later.",
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AddChannel {
    pub kind: Kind,
    /// An email address, a URL, or the JSON of a browser's push subscription.
    pub address: String,
    /// For push only.
    pub device_name: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChooseTopics {
    pub channel_id: ChannelId,
    pub topics: Vec<Topic>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoveChannel {
    pub channel_id: ChannelId,
}

impl Action for AddChannel {
    const NAME: &str = "add_channel";
}

impl Action for ChooseTopics {
    const NAME: &str = "choose_topics";
}

impl Action for RemoveChannel {
    const NAME: &str = "remove_channel";
}

/// What one person can choose from.
pub struct ChannelOptions {
    pub kinds: Vec<Kind>,
    pub topics: Vec<Topic>,
    /// The public key that a browser subscribes with.
    pub push_key: String,
}

impl Notifications {
    /// Oldest first.
    pub async fn channels(&self, account: &Account) -> Result<Vec<Channel>> {
        Channel::of(&mut *self.db.read().await?, &account.id).await
    }

    pub async fn options(&self, account: &Account) -> Result<ChannelOptions> {
        let profile = self.identity.profile(account).await?;
        let kinds = [Kind::Push, Kind::Email, Kind::Ntfy, Kind::Webhook].into_iter();
        Ok(ChannelOptions {
            kinds: kinds.filter(|kind| self.require_offered(&profile, *kind).is_ok()).collect(),
            topics: topics_for(&profile).collect(),
            push_key: self.push_identity()?.public_key(),
        })
    }

    /// Sends nothing to it: [`Self::send_test`] does that.
    pub async fn add_channel(&self, confirmed: Confirmed<AddChannel>) -> Result<Channel> {
        let (account, &AddChannel { kind, ref address, ref device_name }) =
            (confirmed.account(), confirmed.action());
        let parsed = self.accept_address(&self.identity.profile(account).await?, kind, address)?;
        let label = match kind {
            Kind::Push => &single_line("The device's name", device_name, 1, MAX_DEVICE_NAME_CHARS)?,
            _ => parsed.label(),
        };
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        ADDITIONS.take(&mut tx, &account.id).await?;
        self.make_room(&mut tx, &account.id, &parsed).await?;
        let new = NewChannel {
            account_id: &account.id,
            kind,
            label,
            encrypted_address: self.payments.vault()?.encrypt(&account.id, address)?,
            muted: if kind == Kind::Email { &MUTED_FOR_EMAIL } else { &[] },
            passkey_id: confirmed.passkey_id(),
        };
        let mut channel = new.insert(&mut tx).await?;
        let news = format!("{} was added, and will be told of your purchases.", channel.name());
        warn(&mut tx, &account.id, "A notification channel was added", &news).await?;
        if kind != Kind::Email {
            channel.activate(&mut tx).await?;
        }
        tx.commit().await?;
        Ok(channel)
    }

    /// A topic that the person's roles do not offer stays as it was.
    pub async fn choose_topics(&self, confirmed: Confirmed<ChooseTopics>) -> Result<()> {
        let (account, ChooseTopics { channel_id, topics }) =
            (confirmed.account(), confirmed.action());
        self.read_log().await?;
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        let channel = Channel::owned(tx.conn(), &account.id, channel_id).await?;
        let offered = Vec::from_iter(topics_for(&account.profile(tx.conn()).await?));
        let is_muted = |topic: &Topic| match offered.contains(topic) {
            true => !topics.contains(topic),
            false => channel.muted.contains(topic),
        };
        let news = format!("What {} is told of was changed.", channel.name());
        warn(&mut tx, &account.id, "Your notifications were changed", &news).await?;
        channel.mute(&mut tx, &Vec::from_iter(Topic::ALL.iter().copied().filter(is_muted))).await?;
        tx.commit().await
    }

    pub async fn remove_channel(&self, confirmed: Confirmed<RemoveChannel>) -> Result<()> {
        let (account, id) = (confirmed.account(), &confirmed.action().channel_id);
        self.read_log().await?;
        let mut tx = self.identity.begin_confirmed(&confirmed).await?;
        let channel = Channel::owned(tx.conn(), &account.id, id).await?;
        tx.close_channels(Closing::One(id), "This channel was removed from your account.").await?;
        let news = format!("{} was removed.", channel.name());
        warn(&mut tx, &account.id, "A notification channel was removed", &news).await?;
        tx.commit().await
    }

    /// Sends a test now, or a new code to an unconfirmed address. Fails if it is not taken.
    pub async fn send_test(&self, account: &Account, id: &ChannelId) -> Result<Channel> {
        let mut tx = self.db.begin().await?;
        let channel = Channel::owned(tx.conn(), &account.id, id).await?;
        let (title, body) = match channel.state {
            ChannelState::Unconfirmed => self.issue_code(&mut tx, &channel).await?,
            ChannelState::Active => {
                TESTS.take(&mut tx, &account.id).await?;
                ("A test from Procura", "Notifications reach you here.".to_owned())
            }
            ChannelState::Gone | ChannelState::Closing => {
                return Err(NotificationRefusal::ChannelGone.because(
                    "That browser has ended its subscription. Add it again on that device.",
                ));
            }
        };
        tx.commit().await?;
        let (event, url) = ("test".to_owned(), self.site.url("/notifications"));
        let message = Message { event, title: title.to_owned(), body, url, urgent: true };
        let sent = self.send(&channel, &message).await;
        let mut tx = self.db.begin().await?;
        channel.note_result(&mut tx, &sent).await?;
        tx.commit().await?;
        match sent {
            Ok(()) => Ok(channel),
            Err(why) => Err(NotificationRefusal::MessageNotTaken.because(format!(
                "{} is saved, but a message to it failed: {why}.",
                channel.name()
            ))),
        }
    }

    fn require_offered(&self, profile: &Profile, kind: Kind) -> Result<()> {
        let why = match (&self.sender, kind) {
            (None, _) => "This server sends no notifications.",
            (_, Kind::Email | Kind::Ntfy | Kind::Webhook) if profile.guest => {
                "The demo sends notifications only to your own browser."
            }
            (Some(sender), Kind::Email) if !sender.sends_email() => {
                "This server sends no email. Its operator can set that up."
            }
            _ => return Ok(()),
        };
        Err(NotificationRefusal::ChannelNotOffered.because(why))
    }

    /// Anyone can be a guest, so a guest may name no host but a browser's own push service.
    fn accept_address(&self, profile: &Profile, kind: Kind, text: &str) -> Result<Address> {
        self.require_offered(profile, kind)?;
        let address =
            Address::parse(kind, text).map_err(|problem| Error::invalid("The address", problem))?;
        if profile.guest && !address.is_known_push_service() {
            return Err(NotificationRefusal::ChannelNotOffered.because(
                "The demo sends only to the push services of Chrome, Edge, Firefox and Safari.",
            ));
        }
        if let Some((sender, url)) = self.sender.as_ref().zip(address.url()) {
            sender
                .check(url)
                .map_err(|why| Error::invalid("That", format!("cannot be used: {why}")))?;
        }
        Ok(address)
    }

    /// Deletes an earlier channel of this address that does not work. Refuses a second one that
    /// does, and one too many.
    async fn make_room(&self, tx: &mut Tx, person: &AccountId, address: &Address) -> Result<()> {
        let mut others = 0;
        for channel in Channel::of(tx.conn(), person).await? {
            if self.address_of(&channel)? != *address {
                others += 1;
            } else if channel.state == ChannelState::Active {
                return Err(NotificationRefusal::ChannelAlreadyAdded
                    .because(format!("You have that already, as {}.", channel.name())));
            } else {
                channel.delete(tx).await?;
            }
        }
        if others >= MAX_CHANNELS {
            return Err(NotificationRefusal::TooManyChannels
                .because(format!("You can have {MAX_CHANNELS} channels. Remove one first.")));
        }
        Ok(())
    }
}

fn topics_for(profile: &Profile) -> impl Iterator<Item = Topic> {
    Topic::ALL.iter().copied().filter(|topic| match topic {
        Topic::Order => profile.may_sell,
        Topic::Dispute | Topic::StuckMoney => profile.operator,
        _ => true,
    })
}

async fn warn(tx: &mut Tx, person: &AccountId, title: &str, news: &str) -> Result<()> {
    let body = format!("{news} If that was not you, check your passkeys.");
    tx.notify(person, &Notice::about_channels(title, &body)).await
}
