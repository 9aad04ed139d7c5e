//! Each way to cheat in a tree of mandates, and the check that catches it.

use std::sync::LazyLock;

use procura_forgery::Bookkeeper;
use procura_gate::{Category::Spices, Policy, Verdict};
use procura_proof::{
    Digest,
    audit::{Check, Check::*},
    mandate::Confirmation::Session,
    record::{Decided, Event},
    trust::Pin,
};
use procura_testkit::{Bought, Passkey};
use serde_json::{Value, json};

use crate::case::*;

struct People {
    mum: Passkey,
    dad: Passkey,
    dads_laptop: Passkey,
    sam: Passkey,
    stranger: Passkey,
}

static PEOPLE: LazyLock<People> = LazyLock::new(|| {
    let [mum, dad, dads_laptop, sam, stranger] = [(); 5].map(|()| Passkey::es256());
    People { mum, dad, dads_laptop, sam, stranger }
});

const TREE: [&str; 4] = ["root", "allowance", "snacks", "comics"];

// Places in the log, after those of the plain case.
const BY_ALLOWANCE: u64 = NEXT + 4;
const BY_ROOT: u64 = NEXT + 5;
const OWN: u64 = NEXT + 6;
const COMICS_PAUSED: u64 = NEXT + 9;
/// The place of a record that a test adds.
const END: u64 = NEXT + 13;

fn id(passkey: &Passkey) -> String {
    passkey.public_key().id()
}

fn under(parent: &str, mut fields: Value) -> Policy {
    (fields["parent"], fields["askAboveCents"]) = (json!(parent), Value::Null);
    policy(fields)
}

/// Mum's budget needs two of Mum, Dad and Sam above $25. Sam has an allowance under it, with two agents.
/// One cart is paid, and the one returned waits.
fn tree() -> (Case, Bought) {
    let (mut case, People { mum, dad, dads_laptop, sam, .. }) = (Case::new(), &*PEOPLE);
    let log = &mut case.history;
    let approvers = json!([[id(mum)], [id(dad), id(dads_laptop)], [id(sam)]]);
    let approvals = json!([{"aboveCents": 2500, "need": 2, "approvers": approvers}]);
    log.sign_as(mum, "root", policy(json!({"holder": [id(mum)], "approvals": approvals})));
    log.sign_as(mum, "allowance", under("root", json!({"holder": [id(sam)]})));
    log.sign_as(sam, "snacks", under("allowance", json!({})));
    log.sign_as(sam, "comics", under("allowance", json!({})));
    let paid = log.decide("snacks", Spices, 450);
    log.pay(&paid);
    log.log("comics", Event::Pause);
    let asked = log.decide("snacks", Spices, 4000);
    assert_eq!((asked.verdict, log.records.len() as u64), (Verdict::Ask, END));
    case.seal();
    (case, asked)
}

fn decided(case: &mut Case, seq: u64) -> &mut Decided {
    match &mut case.history.records[seq as usize].event {
        Event::Decision(decided) | Event::ParentDecision(decided) => decided,
        other => panic!("{other:?}"),
    }
}

/// Makes every figure and result agree with the records as they now are.
fn restate(case: &mut Case) {
    Bookkeeper::restate_all(&mut case.history.records);
}

fn remove(case: &mut Case, seq: u64) {
    case.history.records.remove(seq as usize);
}

type Cheat = (&'static str, Check, Option<u64>, fn(&mut Case, &Bought, &People));

#[rustfmt::skip]
const CHEATS: &[Cheat] = &[
    ("a child signed by a stranger", MandateParent, Some(END), |c, _, p| c.history.sign_as(&p.stranger, "new", under("allowance", json!({})))),
    ("a child signed by the budget's giver", MandateParent, Some(END), |c, _, p| c.history.sign_as(&p.mum, "new", under("allowance", json!({})))),
    ("a child signed past its own budget", MandateParent, Some(END), |c, _, p| c.history.sign_as(&p.sam, "new", under("root", json!({})))),
    ("a child signed by no passkey", MandateParent, Some(END), |c, _, _| c.history.sign("new", under("allowance", json!({})), Session)),
    ("a parent that is not there", MandateParent, Some(END), |c, _, p| c.history.sign_as(&p.sam, "new", under("nowhere", json!({})))),
    ("its own parent", MandateParent, Some(END), |c, _, p| c.history.sign_as(&p.sam, "snacks", under("snacks", json!({})))),
    ("another currency", MandateParent, Some(END), |c, _, p| c.history.sign_as(&p.sam, "new", under("allowance", json!({"currency": "EUR"})))),
    ("five deep", MandateParent, Some(END + 1), |c, _, p| {
        c.history.sign_as(&p.sam, "fourth", under("snacks", json!({})));
        c.history.sign_as(&p.sam, "fifth", under("fourth", json!({})));
    }),
    ("a revision that drops the parent", MandateRevision, Some(END), |c, _, p| c.history.sign_as(&p.sam, "snacks", policy(json!({})))),
    ("a revision by an approver", MandateRevision, Some(END), |c, _, p| c.history.sign_as(&p.dad, "root", policy(json!({})))),
    ("a signer who is not listed", MandatePasskey, Some(END), |c, _, p| c.history.sign_as(&p.dad, "new", policy(json!({"signers": [id(&p.mum)]})))),
    ("a pinned root revised by its holder's key", MandatePin, Some(END), |c, _, p| {
        c.trust.pins.push(Pin { mandate_id: "root".into(), revision: 1, public_key: p.mum.public_key() });
        c.history.sign_as(&p.sam, "root", policy(json!({"signers": [id(&p.mum), id(&p.sam)]})));
    }),

    ("the root skipped", BoundsParent, Some(OWN - 1), |c, _, _| { remove(c, BY_ROOT); restate(c) }),
    ("the parent skipped", BoundsParent, Some(OWN - 1), |c, _, _| { remove(c, BY_ALLOWANCE); restate(c) }),
    ("a result named with no record", BoundsParent, Some(OWN - 1), |c, _, _| remove(c, BY_ROOT)),
    ("a record with no result named", BoundsParent, Some(OWN), |c, _, _| drop(decided(c, OWN).above.pop())),
    ("the parents reordered", BoundsParent, Some(OWN), |c, _, _| { c.history.records.swap(BY_ALLOWANCE as usize, BY_ROOT as usize); restate(c) }),
    ("other results", BoundsParent, Some(END - 1), |c, _, _| {
        let own = decided(c, END - 1);
        (own.above[1].results, own.verdict) = (own.above[0].results.clone(), Verdict::Allow);
    }),
    ("a verdict that ignores the results", ReplayDecision, Some(END - 1), |c, _, _| decided(c, END - 1).verdict = Verdict::Allow),
    ("a cheaper cart shown to the root", BoundsParent, Some(END - 1), |c, _, _| {
        let cart = decided(c, OWN).cart.clone();
        let theirs = decided(c, END - 2);
        (theirs.cart_hash, theirs.cart) = (Digest::of_json(&cart).unwrap(), cart);
        restate(c);
    }),
    ("other facts shown to the root", BoundsParent, Some(OWN), |c, _, _| { decided(c, BY_ROOT).facts.listings[0].market_median_cents = None; restate(c) }),
    ("another purchase's record", BoundsParent, Some(OWN), |c, _, _| decided(c, BY_ROOT).purchase_id = "other".into()),
    ("a parent's record with no cart after it", BoundsParent, None, |c, _, _| remove(c, END - 1)),
    ("a parent's record with something else after it", BoundsParent, Some(END - 1), |c, _, _| { remove(c, END - 1); c.history.log("comics", Event::Resume) }),
    ("a cart on a budget itself", BoundsParent, Some(END + 1), |c, _, _| drop(c.history.decide("allowance", Spices, 100))),
    ("a looser policy for the root", MandatePolicy, Some(BY_ROOT), |c, _, _| decided(c, BY_ROOT).policy.approvals.clear()),
    ("a sibling's spending left out", ReplayUsage, Some(END - 2), |c, _, _| decided(c, END - 2).facts.usage.window_cents = 0),
    ("a charge under a paused root", TimeLife, Some(END + 3), |c, asked, p| {
        c.history.approve_partly(&p.mum, asked);
        c.history.approve_as(&p.dad, asked);
        c.history.log("root", Event::Pause);
        c.history.pay(asked);
    }),

    ("a missing approver", BoundsApproval, Some(END), |c, asked, p| c.history.approve_as(&p.mum, asked)),
    ("one passkey twice", BoundsApproval, Some(END + 1), |c, asked, p| { c.history.approve_partly(&p.mum, asked); c.history.approve_as(&p.mum, asked) }),
    ("one person twice", BoundsApproval, Some(END + 1), |c, asked, p| { c.history.approve_partly(&p.dad, asked); c.history.approve_as(&p.dads_laptop, asked) }),
    ("the buyer", BoundsApproval, Some(END + 1), |c, asked, p| { c.history.approve_partly(&p.sam, asked); c.history.approve_as(&p.mum, asked) }),
    ("a stranger", BoundsApproval, Some(END + 1), |c, asked, p| { c.history.approve_partly(&p.stranger, asked); c.history.approve_as(&p.mum, asked) }),
    ("a stranger's signature under an approver's key", BoundsApproval, Some(END), |c, asked, p| {
        c.history.approve_partly(&p.stranger, asked);
        c.set(END, "/publicKey", json!(p.dad.public_key()));
    }),
    ("an approver whom a revision dropped", BoundsApproval, Some(END + 2), |c, asked, p| {
        c.history.approve_partly(&p.mum, asked);
        let approvals = json!([{"aboveCents": 0, "need": 1, "approvers": [[id(&p.stranger)]]}]);
        c.history.sign_as(&p.mum, "root", policy(json!({"approvals": approvals})));
        c.history.approve_as(&p.dad, asked);
    }),
    ("a charge after half the approvals", BoundsAuthority, Some(END + 1), |c, asked, p| { c.history.approve_partly(&p.mum, asked); c.history.pay(asked) }),
];

#[test]
fn each_way_to_cheat_fails_its_own_check() {
    let mut wrong = Vec::new();
    for (name, check, seq, cheat) in CHEATS {
        let (mut case, asked) = tree();
        cheat(&mut case, &asked, &PEOPLE);
        case.seal();
        let report = case.verify();
        if report.failure.as_ref().map(|it| (it.check, it.seq)) != Some((*check, *seq)) {
            wrong.push(format!("{name}, expected at {seq:?}: {report}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn an_honest_tree_verifies_whole_and_from_each_level() {
    for levels in [&[], &TREE[..], &TREE[1..], &TREE[2..3]] {
        let (mut case, asked) = tree();
        case.history.approve_partly(&PEOPLE.dads_laptop, &asked);
        case.history.approve_as(&PEOPLE.mum, &asked);
        case.history.pay(&asked);
        case.seal();
        if !levels.is_empty() {
            case.excerpt_of(levels, |_| true);
        }
        let report = case.verify();
        assert!(report.ok, "{report}");
        let is_child = levels.first().is_some_and(|id| *id != "root");
        assert_eq!(report.to_string().contains("The budgets above this mandate"), is_child);
    }
}

#[test]
fn a_trees_bundle_holds_every_record_beneath_and_no_other() {
    let failure = |spoil: &dyn Fn(&mut Case)| {
        let (mut case, _) = tree();
        spoil(&mut case);
        case.verify().failure.map(|it| it.check)
    };
    let without_pause = |case: &mut Case| case.excerpt_of(&TREE, |seq| seq != COMICS_PAUSED);
    let head_of_all = |case: &mut Case| {
        case.excerpt_of(&TREE, |_| true);
        let head = case.bundle.head.clone();
        case.seal();
        head
    };
    // A child's last record leaves no gap in any chain, so only a head shows that it is missing.
    let under_the_real_head = |case: &mut Case| {
        let head = head_of_all(case);
        without_pause(case);
        case.bundle.head = head;
    };
    let against_a_kept_head = |case: &mut Case| {
        let head = head_of_all(case);
        case.keep(&head);
        without_pause(case);
    };
    assert_eq!(failure(&under_the_real_head), Some(LogHead));
    assert_eq!(failure(&against_a_kept_head), Some(LogKept));
    assert_eq!(failure(&without_pause), None);

    assert_eq!(failure(&|case| case.excerpt_of(&TREE, |seq| seq != END - 1)), Some(BoundsParent));
    // Without a child's records, the next cart's figures above it do not add up.
    assert_eq!(failure(&|case| case.excerpt_of(&TREE[..2], |_| true)), Some(ReplayUsage));
    assert_eq!(failure(&|case| case.excerpt_of(&TREE[..1], |_| true)), Some(ReplayUsage));
    assert_eq!(failure(&|case| case.excerpt_of(&["snacks", "a"], |_| true)), Some(LogHead));
    assert_eq!(
        failure(&|case| case.excerpt_of(&["snacks", "comics"], |_| true)),
        Some(MandateParent)
    );
}
