//! A mandate before it is signed.

use jiff::Timestamp;
use procura_gate::Policy;
use procura_language::MAX_TEXT_CHARS;
use procura_proof::agent_key::AgentKey;
use serde::{Deserialize, Serialize};

use super::time_zone;
use crate::{
    Error, Result,
    id::{AccountId, MandateId},
    validate::{require_storable, single_line},
};

const MAX_AGENT_NAME_CHARS: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MandateDraft {
    pub agent_name: String,
    pub policy: Policy,
    pub words: Option<String>,
    pub replaces: Option<Replaces>,
    /// If set, the agent must also sign each purchase with this key.
    pub agent_key: Option<AgentKey>,
    /// Makes it a budget for this person: the signer, or someone who has accepted their invitation.
    /// A change keeps the holder and `policy.parent`, whatever its draft says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder_id: Option<AccountId>,
}

/// The mandate revision that a draft replaces: the one that the person reviewed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replaces {
    pub id: MandateId,
    pub revision: u32,
}

impl MandateDraft {
    /// A draft of a new mandate, with no agent key.
    pub fn new(agent_name: &str, policy: Policy, words: Option<String>) -> Self {
        Self {
            agent_name: agent_name.to_owned(),
            policy,
            words,
            replaces: None,
            agent_key: None,
            holder_id: None,
        }
    }

    pub(crate) fn validate(&self, now: Timestamp) -> Result<()> {
        single_line("agentName", &self.agent_name, 1, MAX_AGENT_NAME_CHARS)?;
        if self.words.as_ref().is_some_and(|words| words.chars().count() > MAX_TEXT_CHARS) {
            return Err(Error::invalid(
                "words",
                format!("must be at most {MAX_TEXT_CHARS} characters"),
            ));
        }
        require_storable("words", self.words.as_deref().unwrap_or_default())?;
        self.policy.validate()?;
        time_zone(&self.policy.time_zone)?;
        if self.policy.has_ended(now) {
            return Err(Error::invalid("expiresAt", "is in the past"));
        }
        Ok(())
    }
}
