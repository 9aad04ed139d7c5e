//! Making one message of all that waits for a channel.

use procura_channels::Message;

use crate::{
    outbox::{Notice, Topic, Waiting},
    site::Site,
};

/// The most that the listed notices take, as JSON. With the title and the counts, a message then
/// fits in the 4 KB of Web Push and ntfy.
const LISTED_BYTES: usize = 2_600;

pub struct Gathered {
    pub message: Message,
    /// The number of the first warning about the account that did not fit. A warning is never
    /// reduced to a count: it waits for the next message.
    pub unsent_warning: Option<u64>,
}

/// Lists the notices in full while there is room, and counts the rest.
pub fn gather(site: &Site, waiting: &[Waiting]) -> Option<Gathered> {
    let (_, lead) = waiting.iter().find_map(|of_topic| of_topic.first.first())?;
    let total: u32 = waiting.iter().map(|of_topic| of_topic.count).sum();
    let mut message = Message {
        event: lead.topic.as_ref().to_owned(),
        title: lead.title.clone(),
        body: lead.body.clone(),
        url: site.url(&lead.path),
        urgent: lead.topic.is_urgent(),
    };
    if total == 1 {
        return Some(Gathered { message, unsent_warning: None });
    }
    let (mut parts, mut counted, mut used, mut unsent_warning) = (Vec::new(), Vec::new(), 0, None);
    for Waiting { topic, count, first } in waiting {
        let mut listed = 0;
        for (number, Notice { title, body, path, .. }) in first {
            let part = format!("{title}\n{body}\n{}", site.url(path));
            used += serde_json::Value::from(part.as_str()).to_string().len() + 2;
            if used > LISTED_BYTES && !parts.is_empty() {
                break;
            }
            parts.push(part);
            listed += 1;
            if *topic == Topic::Account {
                unsent_warning = (listed < *count).then_some(number + 1);
            }
        }
        if listed < *count {
            counted.push(format!("{}: {} more", topic.label(), count - listed));
        }
    }
    parts.extend((!counted.is_empty()).then(|| counted.join("\n")));
    message.event = "several".to_owned();
    message.title = format!("{} (and {} more)", lead.title, total - 1);
    message.body = parts.join("\n\n");
    if lead.topic == Topic::Held && waiting.first().is_some_and(|held| held.count > 1) {
        message.url = site.url("/approvals");
    }
    Some(Gathered { message, unsent_warning })
}
