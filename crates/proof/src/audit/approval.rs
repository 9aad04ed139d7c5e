//! Checks each approval's signature, and that every mandate which asked has the people that it needs.

use procura_gate::KeyId;

use super::{Chains, Check, Checked, Given, Promise, purchase::Level};
use crate::{
    mandate::approval_challenge,
    passkey::{Assertion, PasskeyKey},
    quorum::Quorum,
    record::PayWith,
};

fn refused(why: impl std::fmt::Display) -> super::Failure {
    Check::BoundsApproval.fails(format!("The approval is refused: {why}."))
}

/// The key that signed this approval, or `None` for one that no known key signed.
pub(super) fn signer(
    given: &mut Given,
    promise: &Promise,
    pay_with: Option<PayWith>,
    key: Option<&PasskeyKey>,
    assertion: Option<&Assertion>,
) -> Checked<Option<KeyId>> {
    let Some((key, assertion)) = key.zip(assertion) else { return Ok(None) };
    let challenge = approval_challenge(&promise.decision.purchase_id, promise.cart.hash, pay_with)
        .map_err(refused)?;
    let site = given.trust.site(&assertion.claimed_origin().unwrap_or_default());
    assertion.verify(key, challenge, &site).map_err(refused)?;
    Ok(Some(key.id()))
}

/// `levels` start with the cart's own mandate. `keys` are all that have approved.
pub(super) fn check_complete(
    given: &mut Given,
    chains: &Chains,
    levels: &[Level],
    keys: &[KeyId],
) -> Checked {
    let Some(own) = levels.first() else { return Ok(()) };
    let buyer = &chains.get(own.chain)?.terms()?.signer_keys;
    let mut by_session = false;
    for (level, sum_cents) in levels.iter().filter_map(|it| Some((it, it.asked_about_cents?))) {
        let chain = chains.get(level.chain)?;
        let terms = chain.terms()?;
        match Quorum::of(&terms.policy, &terms.signer_keys, sum_cents, buyer) {
            None => by_session = true,
            Some(quorum) if quorum.short_by(keys) == 0 => {}
            Some(_) if keys.is_empty() => return Err(refused("no passkey signed it")),
            Some(quorum) => {
                let (short, need) = (quorum.short_by(keys), quorum.need);
                return Err(refused(format!(
                    "mandate {} needs {need} of its approvers, and lacks {short}",
                    chain.id
                )));
            }
        }
    }
    given.tally.session_approvals += u64::from(by_session);
    Ok(())
}
