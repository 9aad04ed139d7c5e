//! A host and port that the operator has exempted.

use std::str::FromStr;

use url::{Host, Url};

/// `HOST:PORT`, which may be reached over plain http and at any address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrivateHost {
    host: Host,
    port: u16,
}

impl PrivateHost {
    pub(crate) fn is_named_by(&self, url: &Url) -> bool {
        url.host().is_some_and(|host| host.to_owned() == self.host)
            && url.port_or_known_default() == Some(self.port)
    }
}

impl FromStr for PrivateHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (host, port) = text.trim().rsplit_once(':')?;
            let host = Host::parse(host).ok().filter(|_| !host.contains('*'))?;
            Some(Self { host, port: port.parse().ok().filter(|port| *port > 0)? })
        };
        read().ok_or("expected one HOST:PORT, such as ntfy.lan:8080 or [::1]:8080")
    }
}
