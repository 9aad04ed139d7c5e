//! Sentences for rules 1, 4 and 12: the mandate, the seller and the wallet.

use super::{Sentences, noted, objected};
use crate::{Expiry, Inputs, Rail, Reason, Then};

pub fn tell(Inputs { policy, cart, facts }: Inputs, reason: &Reason) -> Option<Sentences> {
    let (seller, rail, schedule) =
        (&cart.seller.name, facts.rail.label(), policy.schedule.as_ref());
    let when = |time: Option<Expiry>| time.map(Expiry::in_words);
    let banned = |entry: usize| Some(policy.merchants.in_words(policy.merchants.deny.get(entry)?));
    let elsewhere = || format!("Buy from another seller, or change the mandate to allow {seller}");
    Some(match *reason {
        Reason::Active {} => match when(policy.expires_at) {
            Some(end) => noted(format!("Active until {end}")),
            None => noted("Active, with no end date"),
        },
        Reason::Revoked {} => objected("The mandate was revoked", "Sign a new mandate"),
        Reason::Ended {} => objected(
            format!("The mandate ended on {}", when(policy.expires_at)?),
            "Change the mandate to end later",
        ),
        Reason::Paused {} => objected("The mandate is paused", "Resume the mandate"),
        Reason::NotStarted {} => objected(
            format!("The mandate starts on {}", when(policy.starts_at)?),
            "Wait until it starts",
        ),
        Reason::Away { range } => objected(
            format!("The mandate allows no purchase {}", schedule?.except.get(range)?.in_words()),
            "Wait until that is over",
        ),
        Reason::WrongDay {} => objected(
            format!(
                "The mandate allows purchases only {} ({} time)",
                schedule?.days_in_words()?,
                policy.time_zone
            ),
            "Wait for such a day",
        ),
        Reason::WrongHour {} if facts.local_time.is_none() => objected(
            "The mandate has a schedule, and the time on its clock is not known",
            "Send the cart again",
        ),
        Reason::WrongHour {} => objected(
            format!(
                "The mandate allows purchases only {} ({} time)",
                schedule?.hours_in_words()?,
                policy.time_zone
            ),
            "Wait for those hours",
        ),

        Reason::SellerAllowed {} => noted(format!("{seller} and {rail} are allowed")),
        Reason::SellerDenied { entry } => {
            let name = policy.merchants.name_of(policy.merchants.deny.get(entry)?);
            let known_as = match crate::words::same(name, seller) {
                true => String::new(),
                false => format!(", under the name {}", banned(entry)?),
            };
            objected(
                format!("{seller} is a seller that the mandate forbids{known_as}"),
                elsewhere(),
            )
        }
        Reason::SellerResemblesDenied { entry } => objected(
            format!("{seller} may be {}, which the mandate forbids", banned(entry)?),
            "Buy from another seller",
        ),
        Reason::SellerNotListed {} => objected(
            format!("{seller} is not among the mandate's sellers"),
            match policy.merchants.otherwise {
                Then::Ask => "Buy from one of the mandate's sellers".to_owned(),
                Then::Block => elsewhere(),
            },
        ),
        Reason::SellerNew {} => objected(
            format!("Nothing has been bought from {seller} under this mandate yet"),
            "Buy from a seller that was used before",
        ),
        Reason::PayeeNotNamed {} => objected(
            format!("The mandate does not name the payee {seller}"),
            "Add the payee to the mandate's sellers",
        ),
        Reason::RailNotAllowed {} => objected(
            format!("{seller} is paid through {rail}, which the mandate does not allow"),
            format!("Change the mandate to allow {rail}"),
        ),

        Reason::WalletSaved {} => noted(format!(
            "{} {rail} wallet is saved",
            if facts.rail == Rail::X402 { "An" } else { "A" }
        )),
        Reason::NoWallet {} if facts.rail == Rail::Razorpay => {
            objected("No wallet is saved on Razorpay", "Pay with Razorpay Checkout")
        }
        Reason::NoWallet {} => {
            objected(format!("No {rail} wallet is saved"), format!("Save a {rail} wallet"))
        }
        Reason::ParentPays {} => noted("The wallet of the budget above pays"),
        Reason::PaidElsewhere {} => objected(
            "This was paid outside Procura, so only the buyer can put it on record",
            "Approve it, or pay through Procura",
        ),
        _ => return None,
    })
}
