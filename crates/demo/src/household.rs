//! A household: the visitor's family budget, with two made-up people and their agents beneath it.

use std::time::Duration;

use procura_engine::{
    Engine, Result,
    id::{MandateId, new_id},
    identity::Account,
    mandate::{Mandate, MandateDraft},
    purchase::Order,
};

use crate::{Demo, refusal::DemoRefusal};

const FAMILY: (&str, &str) = ("Family (demo)", "$600 a month");
const PAYMENT_PATIENCE: Duration = Duration::from_secs(3);

struct Relative {
    name: &'static str,
    budget: &'static str,
    /// Its name and its words.
    agent: (&'static str, &'static str),
    /// A seller and its SKUs.
    carts: &'static [(&'static str, &'static [(&'static str, u32)])],
}

const RELATIVES: [Relative; 2] = [
    Relative {
        name: "Partner (demo)",
        budget: "$300 a month on groceries and spices",
        agent: ("Kitchen agent", "$120 a month on groceries and spices"),
        carts: &[
            ("corner-grocer", &[("RICE", 1), ("OLIVE-OIL", 1), ("EGGS", 2)]),
            ("ravi-spices", &[("CARDAMOM", 1), ("CUMIN", 1)]),
        ],
    },
    Relative {
        name: "Teenager (demo)",
        budget: "$40 a week, ask me above $15, never alcohol",
        agent: ("Phone assistant", "$40 a week"),
        // Their own mandate allows all three. Their budget blocks the second, and asks about the third.
        carts: &[
            ("maple-books", &[("NOTEBOOK", 1)]),
            ("corner-grocer", &[("RED-WINE", 1)]),
            ("volt-electronics", &[("EARBUDS", 1)]),
        ],
    },
];

impl Demo {
    /// Returns the family's budget. A visitor who has one already keeps it.
    pub async fn start_household(&self, visitor: &Account, zone_name: &str) -> Result<MandateId> {
        let Engine { identity, mandates, .. } = &self.engine;
        let (name, words) = FAMILY;
        let held = mandates.usable_budgets(visitor).await?;
        if let Some(family) = held.into_iter().find(|it| it.agent_name == name) {
            return Ok(family.id);
        }
        if !identity.profile(visitor).await?.confirms_by_session() {
            return Err(DemoRefusal::HouseholdNeedsNoPasskey.because(
                "You have a passkey, so Procura cannot sign a household for you. Give a budget yourself, or open the demo in a private window.",
            ));
        }
        self.equip(visitor).await?;
        let draft = self.draft(name, words, zone_name, None).await?;
        let draft = MandateDraft { holder_id: Some(visitor.id.clone()), ..draft };
        let family = mandates.confirm_mandate(visitor, draft).await?.mandate;
        for relative in &RELATIVES {
            self.add_relative(visitor, &family, relative).await?;
        }
        Ok(family.id)
    }

    /// By the same steps as a real person: an invitation, its acceptance, and two signatures.
    async fn add_relative(
        &self,
        visitor: &Account,
        family: &Mandate,
        who: &Relative,
    ) -> Result<()> {
        let Engine { identity, mandates, payments, purchases, .. } = &self.engine;
        let zone_name = &family.policy().time_zone;
        let person = identity.hosted_guest(visitor, who.name).await?;
        self.give_address(&person).await?;
        // An earlier household's budgets keep their names until each is revoked.
        let label = mandates.unused_budget_name(visitor, who.name).await?;
        let draft = self.draft(&label, who.budget, zone_name, Some(family)).await?;
        for link in mandates.invite_to_budget(visitor, &draft, &[label]).await? {
            mandates.accept_budget(&person, &link.token).await?;
        }
        let draft = MandateDraft { holder_id: Some(person.id.clone()), ..draft };
        let budget = mandates.confirm_mandate(visitor, draft).await?.mandate;

        let name = mandates.unused_agent_name(Some(&person), who.agent.0).await?;
        let draft = self.draft(&name, who.agent.1, zone_name, Some(&budget)).await?;
        let token = mandates.confirm_mandate(&person, draft).await?.agent_token;
        let agent = mandates.agent(&token.unwrap_or_default()).await?;
        for (seller, items) in who.carts {
            let purchase = purchases.propose(&agent, &new_id(), Order::new(seller, items)).await?;
            if payments.is_simulated() && purchase.verdict() == procura_gate::Verdict::Allow {
                purchases.settled(purchase, PAYMENT_PATIENCE).await?;
            }
        }
        Ok(())
    }

    async fn draft(
        &self,
        name: &str,
        words: &str,
        zone_name: &str,
        parent: Option<&Mandate>,
    ) -> Result<MandateDraft> {
        let mut policy = self.compile_words(words, zone_name).await?;
        policy.parent = parent.map(|it| it.id.to_string());
        policy.fit_version();
        Ok(MandateDraft::new(name, policy, Some(words.to_owned())))
    }
}
