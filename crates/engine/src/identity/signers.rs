//! Which passkeys may confirm an action for an account.

use procura_gate::KeyId;
use procura_proof::passkey::Assertion;

use super::{IdentityRefusal, Profile, passkey::usable_passkeys};
use crate::{Result, db::Conn, id::AccountId};

pub enum Signers {
    /// A guest who has no passkey, so the session is enough.
    Session,
    /// Any one of these credential ids.
    Passkeys(Vec<String>),
}

impl Signers {
    /// Finds who can confirm, and fails if nobody can. `listed` are the keys that a mandate names, if
    /// any. Only those can then, so that a third party can verify the mandate's records.
    pub async fn of(conn: &mut Conn, account: &AccountId, listed: &[KeyId]) -> Result<Self> {
        let mut passkeys = usable_passkeys(conn, account).await?;
        passkeys.retain(|it| listed.is_empty() || listed.contains(&it.key_id));
        let ids = Vec::from_iter(passkeys.into_iter().map(|it| it.credential_id));
        match listed.first() {
            _ if !ids.is_empty() => Ok(Self::Passkeys(ids)),
            Some(_) => Err(IdentityRefusal::MandatePasskeyGone.because("That needs the passkey that signed this mandate, or another that it lists, and this account can no longer use any. The mandate's page says what to do.")),
            None if Profile::load(conn, account).await?.confirms_by_session() => Ok(Self::Session),
            None => Err(IdentityRefusal::NoPasskey.because("That needs a passkey, and this account has none.")),
        }
    }

    pub fn without(self, excluded: Option<&str>) -> Result<Self> {
        let Self::Passkeys(mut ids) = self else { return Ok(self) };
        ids.retain(|id| Some(id.as_str()) != excluded);
        if ids.is_empty() {
            return Err(IdentityRefusal::OnlyPasskey
                .because("This is your only passkey. Add another first."));
        }
        Ok(Self::Passkeys(ids))
    }

    /// Whether the assertion names an allowed passkey. It does not verify the signature.
    pub fn admit(&self, assertion: Option<&Assertion>) -> bool {
        match self {
            Self::Session => true,
            Self::Passkeys(ids) => {
                assertion.is_some_and(|it| ids.contains(&it.credential_id.to_string()))
            }
        }
    }
}
