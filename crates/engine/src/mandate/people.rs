//! The people whom someone shares a budget with, and so may name as approvers.

use procura_gate::{Approver, KeyId, Policy};

use super::{Mandate, MandateRefusal, Mandates};
use crate::{
    Result,
    db::{Batch, Conn, Json},
    id::{AccountId, MandateId},
    identity::Account,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub id: AccountId,
    /// `None` for a demo visitor.
    pub name: Option<String>,
    /// Those that they can use now.
    pub keys: Vec<KeyId>,
}

/// Account `$1`, and the signers and holders of every mandate above or beneath one that it signed
/// or holds. Siblings are not among them, and a mandate under a revoked one counts for nothing.
const SHARING: &str = concat!(
    "WITH own AS (SELECT id FROM mandates m WHERE (account_id = $1 OR holder_id = $1) AND ",
    unrevoked_line!(),
    "),
      related AS (
        SELECT id FROM own
        UNION SELECT ancestor_id FROM mandate_ancestors WHERE mandate_id IN (SELECT id FROM own)
        UNION SELECT mandate_id FROM mandate_ancestors WHERE ancestor_id IN (SELECT id FROM own)),
      live AS (SELECT account_id, holder_id FROM mandates m WHERE id IN (SELECT id FROM related) AND ",
    unrevoked_line!(),
    ")
    SELECT a.id, a.name, p.public_key FROM accounts a LEFT JOIN passkeys p ON p.account_id = a.id AND p.unconfirmed = 0
    WHERE a.status = 'active' AND a.id IN (SELECT $1 UNION SELECT account_id FROM live UNION SELECT holder_id FROM live)
    ORDER BY a.name_key, a.id, p.credential_id"
);

impl Mandates {
    /// The account itself, and everyone above or beneath it in a budget, by name.
    pub async fn people(&self, account: &Account) -> Result<Vec<Person>> {
        sharing(&mut *self.db.read().await?, &account.id).await
    }

    /// The people that each of the mandate's `approvals` lists.
    pub async fn approvers(&self, mandate: &Mandate) -> Result<Vec<Vec<Person>>> {
        let known = mandate.approver_keys(&mut *self.db.read().await?).await?;
        let person = |keys: &Vec<KeyId>| {
            let (_, id, name) = known.iter().find(|(key, ..)| keys.contains(key))?;
            Some(Person { id: id.clone(), name: name.clone(), keys: keys.clone() })
        };
        Ok(mandate
            .policy()
            .approvals
            .iter()
            .map(|it| it.approvers.iter().filter_map(person).collect())
            .collect())
    }
}

impl Person {
    pub fn as_approver(&self, reader: &Account) -> Approver {
        let name = self.name.clone().unwrap_or_else(|| "a demo visitor".to_owned());
        Approver { name, keys: self.keys.clone(), is_me: self.id == reader.id }
    }
}

impl Mandate {
    /// Each passkey in its `approvals`, with whose it is.
    pub(crate) async fn approver_keys(
        &self,
        conn: &mut Conn,
    ) -> Result<Vec<(KeyId, AccountId, Option<String>)>> {
        if self.policy().approvals.is_empty() {
            return Ok(Vec::new());
        }
        let query = "SELECT k.key_id, a.id, a.name FROM mandate_approvers k JOIN accounts a ON a.id = k.account_id WHERE k.mandate_id = $1";
        sql!(query, self.id).all(conn).await
    }
}

pub(crate) async fn sharing(conn: &mut Conn, account_id: &AccountId) -> Result<Vec<Person>> {
    type Key = Option<Json<procura_proof::passkey::PasskeyKey>>;
    let mut people: Vec<Person> = Vec::new();
    for (id, name, key) in
        sql!(SHARING, account_id).all::<(AccountId, Option<String>, Key)>(conn).await?
    {
        let key = key.map(|Json(key)| key.id());
        match people.last_mut().filter(|last| last.id == id) {
            Some(person) => person.keys.extend(key),
            None => people.push(Person { id, name, keys: Vec::from_iter(key) }),
        }
    }
    Ok(people)
}

/// Replaces each approver's keys with all that the person has now. Returns whose each key is.
/// `also` is someone who is about to share a budget with the signer.
pub(super) async fn resolve_approvers(
    conn: &mut Conn,
    signer_id: &AccountId,
    also: Option<Person>,
    policy: &mut Policy,
) -> Result<Vec<(KeyId, AccountId)>> {
    if policy.approvals.is_empty() {
        return Ok(Vec::new());
    }
    let (mut people, mut owners) = (sharing(conn, signer_id).await?, Vec::new());
    people.extend(also);
    for keys in policy.approvals.iter_mut().flat_map(|it| &mut it.approvers) {
        let person = people.iter().find(|person| person.keys.iter().any(|key| keys.contains(key))).ok_or_else(|| {
            MandateRefusal::ApproverUnknown.because("An approver must be you or someone whom you share a budget with, and must have a passkey. Name the approvers again.")
        })?;
        keys.clone_from(&person.keys);
        owners.extend(keys.iter().map(|key| (key.clone(), person.id.clone())));
    }
    owners.sort();
    owners.dedup();
    Ok(owners)
}

pub(super) async fn save_approvers(
    conn: &mut Conn,
    id: &MandateId,
    owners: &[(KeyId, AccountId)],
) -> Result<()> {
    sql!("DELETE FROM mandate_approvers WHERE mandate_id = $1", id).run(conn).await?;
    let rows = Batch::of(
        owners,
        |(key_id, account_id)| cells! { mandate_id: id, key_id: key_id, account_id: account_id },
    );
    rows.insert(conn, "mandate_approvers").await
}
