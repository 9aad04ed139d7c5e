//! The tree in a run: a company's budget, a team's under it, and one for each of some buyers.

use procura_engine::{Error, Result, id::new_id, mandate::Stop, purchase::Purchase};
use procura_gate::Verdict;
use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use super::Run;
use crate::{
    buyer::Buyer,
    rig::Rig,
    trees::{Budget, tier},
};

const COMPANY_CENTS: i64 = 16_000;

pub struct Tree {
    company: Budget,
    team: Budget,
}

fn daily(cents: i64) -> Value {
    json!({"amountCents": cents, "period": "day"})
}

fn team_terms(cents: i64) -> Value {
    let limits = json!([{"amountCents": 5_000, "per": "hour", "categories": ["spices"]}]);
    let pace = json!({"windowHours": 2, "maxPurchases": 6});
    json!({"budget": daily(cents), "limits": limits, "velocity": pace, "askAboveCents": 4_000})
}

impl Tree {
    pub async fn new(rig: &Rig) -> Self {
        let company = rig.root_budget(rig.named("Owner").await, json!({})).await;
        let team = company.give(&rig.named("Manager").await, team_terms(9_000)).await;
        let tree = Self { company, team };
        tree.company.revise(tree.company_terms(2)).await.unwrap();
        tree
    }

    fn company_terms(&self, need: u32) -> Value {
        let approvals = [tier(1_500, need, &[&self.company.holder, &self.team.holder])];
        json!({"budget": daily(COMPANY_CENTS), "approvals": approvals, "askWindowMinutes": 0})
    }

    /// Someone new, with a budget of their own and an agent under it.
    pub async fn new_buyer(&self, fields: Value, in_team: bool) -> Buyer {
        let above = if in_team { &self.team } else { &self.company };
        let budget = above.give(&above.rig.named(&new_id()).await, json!({})).await;
        budget.agent("Demo agent", fields).await
    }
}

impl Run {
    /// Now and then, a budget above the buyers is paused or changed.
    pub async fn stir_tree(&mut self) {
        let tree @ Tree { company, team } = &self.tree;
        let (spent, held) = company.spent_and_held().await;
        assert!(spent + held <= COMPANY_CENTS);
        match self.random.random_range(0..12) {
            0 => {
                let budget = *[company, team].choose(&mut self.random).unwrap();
                budget.stop(Stop::Pause).await;
                budget.resume().await.unwrap();
            }
            1 => drop(team.revise(team_terms(self.random.random_range(1..12_000))).await.unwrap()),
            2 => {
                let terms = tree.company_terms(self.random.random_range(1..=2));
                company.revise(terms).await.unwrap();
            }
            _ => return,
        }
        self.count("tree: changes above");
    }

    /// Everyone tries to approve, in any order, whether or not it is theirs to.
    pub async fn approve_in_tree(&mut self, buyer: &Buyer, purchase: &Purchase) -> Result<()> {
        let Tree { company, team } = &self.tree;
        let mut people = [&buyer.person(), &company.holder, &team.holder];
        people.shuffle(&mut self.random);
        for person in people {
            if let Err(error @ Error::Internal(_)) = self.rig.approve_as(person, purchase).await {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Call it once every hold has ended.
    pub async fn check_tree(&mut self) {
        for (buyer, purchase) in self.purchases.clone() {
            if purchase.decision.above.is_empty() {
                continue;
            }
            self.count(&format!("tree: {}", buyer.state(&purchase).await.as_ref()));
            if purchase.verdict() == Verdict::Block
                && purchase.decision.own_verdict() != Verdict::Block
            {
                self.count("tree: blocked from above");
            }
            if buyer.story(&purchase).await.contains("partial_approval approval") {
                self.count("tree: approved by several");
            }
        }
        let astray = "SELECT p.id FROM parent_holds h JOIN purchases p ON p.id = h.purchase_id
            WHERE h.state <> p.state OR h.held_cents <> 0 OR h.spent_cents <> p.spent_cents OR h.counted <> p.counted
            UNION ALL SELECT purchase_id FROM pending_approvers";
        assert_eq!(self.rig.world.database.rows(astray).await, [""; 0]);
    }
}
