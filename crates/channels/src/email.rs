//! Plain-text email, through the operator's SMTP server.

use std::{net::IpAddr, time::Duration};

use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Tokio1Executor,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp,
};
use url::Url;
use uuid::Uuid;

use crate::{Failure, Message};

const TIMEOUT: Duration = Duration::from_secs(20);

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

/// Each message continues a sentence that begins with the setting's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MailSettingError {
    #[error(
        "must be like smtps://USER:PASSWORD@HOST or smtp://USER:PASSWORD@HOST:587, with any /, ? or # in the password percent-encoded"
    )]
    Url,
    #[error("must be the sender's address, such as procura@example.com")]
    From,
}

impl Mailer {
    /// `smtp://` to another machine insists on STARTTLS, unless the URL says `?tls=opportunistic`.
    pub fn new(url: &str, from: &str) -> Result<Self, MailSettingError> {
        let mut url = Url::parse(url).map_err(|_| MailSettingError::Url)?;
        if url.scheme() == "smtp" && url.query().is_none() && !is_this_machine(&url) {
            url.set_query(Some("tls=required"));
        }
        let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str());
        let transport = builder.map_err(|_| MailSettingError::Url)?.build();
        let mut from: Mailbox = from.trim().parse().map_err(|_| MailSettingError::From)?;
        from.name.get_or_insert_with(|| "Procura".to_owned());
        Ok(Self { transport, from })
    }

    /// Connects and signs in, and sends nothing.
    pub async fn check_connection(&self) -> Result<(), Failure> {
        match in_time(self.transport.test_connection()).await? {
            true => Ok(()),
            false => Err(Failure::because("the mail server closed the connection")),
        }
    }

    pub(crate) async fn send(&self, to: &Address, message: &Message) -> Result<(), Failure> {
        let Message { title, body, url, .. } = message;
        // Keeps out-of-office replies away.
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let mail = lettre::Message::builder()
            .from(self.from.clone())
            .to(to.clone().into())
            .subject(title)
            .message_id(Some(format!("<{}@{}>", Uuid::new_v4(), self.from.email.domain())))
            .raw_header(HeaderValue::new(automatic, "auto-generated".to_owned()))
            .header(ContentType::TEXT_PLAIN)
            .body(format!("{body}\n\n{url}\n"));
        in_time(self.transport.send(mail.map_err(Failure::because)?)).await.map(drop)
    }
}

fn is_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

async fn in_time<T>(talk: impl Future<Output = Result<T, smtp::Error>>) -> Result<T, Failure> {
    match tokio::time::timeout(TIMEOUT, talk).await {
        Ok(Ok(done)) => Ok(done),
        // A member sees this, and the server's own words could name the operator's account.
        Ok(Err(error)) => Err(Failure::Other(match error.status() {
            Some(code) => format!("the mail server refused, with code {code}"),
            None => format!("the mail server could not be used ({error})"),
        })),
        Err(_) => Err(Failure::because("the mail server did not answer in time")),
    }
}
