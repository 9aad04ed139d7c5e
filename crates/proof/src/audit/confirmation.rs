//! A confirmation's record: whether its passkey signed this action, and was the right one.

use super::{Chain, Check, Checked, Given};
use crate::{
    Digest,
    confirmation::{Confirmer, confirmation_challenge},
};

/// `mandate` is the id and the chain of the mandate that the record belongs to, if any.
pub(super) fn check(
    given: &mut Given,
    mandate: Option<(&str, &Chain)>,
    action: &str,
    values_hash: Digest,
    by: &Confirmer,
) -> Checked {
    given.use_once("confirmation", values_hash.0)?;
    let signed = match by {
        Confirmer::Passkey { public_key, assertion } => Some((public_key, assertion)),
        Confirmer::Session | Confirmer::CommandLine => None,
    };
    if let Some((_, chain)) = mandate
        && let own @ [_, ..] = chain.terms()?.signer_keys.as_slice()
    {
        require!(
            signed.is_some_and(|(key, _)| own.contains(&key.id())),
            BoundsConfirmation,
            "The mandate's passkey did not confirm this."
        );
    }
    let Some((key, assertion)) = signed else { return Ok(()) };
    let refused = |why: String| {
        Check::BoundsConfirmation.fails(format!("The confirmation is refused: {why}."))
    };
    let challenge = confirmation_challenge(action, mandate.map(|(id, _)| id), values_hash)
        .map_err(|cause| refused(cause.to_string()))?;
    let site = given.trust.site(&assertion.claimed_origin().unwrap_or_default());
    assertion.verify(key, challenge, &site).map(drop).map_err(|error| refused(error.to_string()))
}
