//! Checks that the gate and Cedar agree, rule by rule, and then times both on the same cases.

mod case;
mod cedar;

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use case::Case;
use cedar::{Cedar, request};
use procura_gate::{Policy, Rule, RuleResult, Verdict, decide};

/// The server's allocator, for both sides.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CHECKED: usize = 20_000;
/// Few enough that both sides find their input in the processor's cache.
const TIMED: usize = 200;
const ROUNDS: usize = 500;

fn main() {
    let policy: Policy = serde_json::from_str(include_str!("mandate.json")).unwrap();
    let (cedar, mut rng) = (Cedar::new(), fastrand::Rng::with_seed(1));
    let cases: Vec<Case> = (0..CHECKED).map(|_| Case::draw(&mut rng)).collect();
    check_agreement(&policy, &cedar, &cases);

    let cases = &cases[..TIMED];
    let requests: Vec<_> = cases.iter().map(request).collect();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(time(cases, |case| decide(&policy, &case.cart, &case.facts)));
        theirs.push(time(&requests, |request| cedar.authorize(request)));
    }
    let (ours, theirs) = (median(ours), median(theirs));
    println!(
        "decide {ours:?}, Cedar {theirs:?}: {:.1} times faster",
        theirs.div_duration_f64(ours)
    );
}

fn check_agreement(policy: &Policy, cedar: &Cedar, cases: &[Case]) {
    let (mut verdicts, mut objections) = ([0; 3], vec![0; Rule::ALL.len()]);
    for case in cases {
        let decision = decide(policy, &case.cart, &case.facts);
        let response = cedar.authorize(&request(case));
        let theirs: Vec<_> =
            Rule::ALL.iter().map(|rule| cedar.verdict_of(*rule, &response)).collect();
        assert_eq!(theirs.iter().max(), Some(&decision.verdict), "{decision:?}");
        verdicts[decision.verdict as usize] += 1;
        for (ours, theirs) in decision.findings.iter().zip(theirs) {
            // The gate skips most rules once the cart is invalid, and Cedar does not.
            if ours.result != RuleResult::Skip {
                assert_eq!(Verdict::from(ours.result), theirs, "{ours:?}");
                objections[ours.rule as usize] += u32::from(theirs != Verdict::Allow);
            }
        }
    }
    assert!(!objections.contains(&0), "a rule never objected: {objections:?}");
    let [allow, ask, block] = verdicts;
    println!(
        "The gate and Cedar agree on {CHECKED} cases: {allow} ALLOW, {ask} ASK, {block} BLOCK"
    );
}

/// For one input.
fn time<I, O>(inputs: &[I], answer: impl Fn(&I) -> O) -> Duration {
    let started = Instant::now();
    for input in inputs {
        black_box(answer(black_box(input)));
    }
    started.elapsed() / inputs.len() as u32
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
