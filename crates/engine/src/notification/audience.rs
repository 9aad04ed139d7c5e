//! Who is told.

use std::collections::BTreeSet;

use crate::{Result, db::Conn, id::AccountId, mandate::Mandate, outbox::Topic, purchase::Purchase};

/// The people who have a working channel. Nothing is loaded or worded for anyone else.
pub struct Listeners {
    pub people: BTreeSet<AccountId>,
    /// Those of them who are operators of the whole server.
    operators: Vec<AccountId>,
    guests: BTreeSet<AccountId>,
}

impl Listeners {
    pub async fn load(conn: &mut Conn) -> Result<Self> {
        let rows: Vec<(AccountId, bool, bool)> = sql!(
            "SELECT id, guest, CAST(CASE WHEN status = 'active' THEN operator ELSE 0 END AS BIGINT) FROM accounts
             WHERE id IN (SELECT account_id FROM notification_channels WHERE state = 'active')"
        )
        .all(conn)
        .await?;
        let ids = |keep: fn(bool, bool) -> bool| {
            rows.iter().filter(move |row| keep(row.1, row.2)).map(|row| row.0.clone())
        };
        Ok(Self {
            people: ids(|_, _| true).collect(),
            operators: ids(|guest, operator| operator && !guest).collect(),
            guests: ids(|guest, _| guest).collect(),
        })
    }

    /// A mandate's signer and, if it is a budget, its holder.
    pub fn of_mandate(&self, mandate: &Mandate) -> Vec<AccountId> {
        self.among([&mandate.account_id, mandate.holder_or_signer()])
    }

    /// Who is told about a purchase, under this topic.
    pub async fn of_purchase(
        &self,
        conn: &mut Conn,
        topic: Topic,
        purchase: &Purchase,
    ) -> Result<Vec<AccountId>> {
        let buyer = &purchase.account_id;
        Ok(match topic {
            Topic::Held => self.among(&purchase.pending_approvers(conn).await?),
            Topic::Answer => self.among(purchase.approvers(conn).await?.iter().chain([buyer])),
            Topic::Payment | Topic::Refund => self.among([buyer, &purchase.payer_id]),
            _ => self.among([buyer]),
        })
    }

    /// Who looks after this buyer's payments. A guest is the operator of their own.
    pub fn operators_for(&self, buyer: Option<&AccountId>) -> Vec<AccountId> {
        let guest = buyer.filter(|buyer| self.guests.contains(buyer));
        self.operators.iter().chain(guest).cloned().collect()
    }

    /// Each of them once.
    pub fn among<'a>(&self, people: impl IntoIterator<Item = &'a AccountId>) -> Vec<AccountId> {
        let people = BTreeSet::from_iter(people);
        people.into_iter().filter(|person| self.people.contains(person)).cloned().collect()
    }
}
