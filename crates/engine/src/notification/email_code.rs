//! Confirming an email address with a code that is sent to it. The code works only in the session
//! of the person who added the address.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::{NotificationRefusal, Notifications, counts::Allowance};
use crate::{
    Result,
    db::Tx,
    id::ChannelId,
    identity::{Account, OneTimeToken},
    outbox::{Channel, ChannelState},
};

const CODES: Allowance = Allowance {
    name: "codes",
    most: 5,
    hours: 24,
    refusal: "You can be sent five codes a day. Try again tomorrow.",
};
const GUESSES: Allowance = Allowance {
    name: "guesses",
    most: 10,
    hours: 1,
    refusal: "That is too many codes tried. Ask for a new one in an hour.",
};

#[derive(Serialize, Deserialize)]
struct EmailCode;

impl OneTimeToken for EmailCode {
    const PURPOSE: &str = "email_code";
    const LIFE: SignedDuration = SignedDuration::from_hours(1);
}

impl Notifications {
    pub async fn confirm_email(&self, account: &Account, id: &ChannelId, code: &str) -> Result<()> {
        let mut tx = self.db.begin().await?;
        let mut channel = Channel::owned(tx.conn(), &account.id, id).await?;
        if channel.state != ChannelState::Unconfirmed {
            return Ok(());
        }
        GUESSES.take(&mut tx, &account.id).await?;
        let digits: String = code.chars().filter(char::is_ascii_digit).collect();
        let found = tx.redeem_one_time::<EmailCode>(Some(account), &token(id, &digits)).await?;
        if found.is_some() {
            channel.activate(&mut tx).await?;
        }
        // A wrong guess is committed too, so that it counts.
        tx.commit().await?;
        found.map(drop).ok_or_else(|| {
            NotificationRefusal::CodeWrong.because("That code is wrong, or is over an hour old.")
        })
    }

    /// The title and body of the mail. It may reach a stranger, so it has no text of the member's.
    pub(super) async fn issue_code(
        &self,
        tx: &mut Tx,
        channel: &Channel,
    ) -> Result<(&'static str, String)> {
        CODES.take(tx, &channel.account_id).await?;
        let code = format!("{:08}", rand::random_range(0..100_000_000_u32));
        tx.issue_one_time(&channel.account_id, &token(&channel.id, &code), &EmailCode).await?;
        let body = format!(
            "Your code is {code}. Enter it on the Notifications page within an hour.\n\
             If you did not ask for it, ignore this: without the code, no notification is sent here."
        );
        Ok(("Confirm your address for Procura", body))
    }
}

fn token(id: &ChannelId, code: &str) -> String {
    format!("{id} {code}")
}
