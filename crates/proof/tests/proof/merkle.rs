//! The tree against the recursive definitions in RFC 6962, which share no code with it.

use std::{collections::HashMap, ops::Range};

use procura_proof::{
    Digest,
    merkle::{self, Frontier},
};

fn split(leaves: &[Digest]) -> (&[Digest], &[Digest]) {
    leaves.split_at(leaves.len().next_power_of_two() / 2)
}

pub fn root(leaves: &[Digest]) -> Digest {
    match leaves {
        [] => Digest::of(""),
        [leaf] => *leaf,
        _ => Digest::of([&[1][..], &root(split(leaves).0).0, &root(split(leaves).1).0].concat()),
    }
}

pub fn inclusion(index: usize, leaves: &[Digest]) -> Vec<Digest> {
    match split(leaves) {
        _ if leaves.len() == 1 => Vec::new(),
        (left, right) if index < left.len() => [inclusion(index, left), vec![root(right)]].concat(),
        (left, right) => [inclusion(index - left.len(), right), vec![root(left)]].concat(),
    }
}

pub fn consistency(old: usize, leaves: &[Digest], known: bool) -> Vec<Digest> {
    match split(leaves) {
        _ if old == leaves.len() => Vec::from_iter((!known).then(|| root(leaves))),
        (left, right) if old <= left.len() => {
            [consistency(old, left, known), vec![root(right)]].concat()
        }
        (left, right) => [consistency(old - left.len(), right, false), vec![root(left)]].concat(),
    }
}

#[test]
fn stored_nodes_give_the_rfcs_roots_and_proofs_at_every_size() {
    let (mut leaves, mut nodes) = (Vec::new(), HashMap::new());
    for size in 1..=33_u64 {
        leaves.push(Digest::leaf(size.to_string()));
        let edge = merkle::nodes_of(0..size - 1).into_iter().map(|node| nodes[&node.index()]);
        let mut tree = Frontier::resume(size - 1, edge.collect());
        for (node, hash) in tree.push(*leaves.last().unwrap()) {
            assert_eq!(nodes.insert(node.index(), hash), None);
        }
        let hash = |range: Range<u64>| {
            merkle::fold(&Vec::from_iter(
                merkle::nodes_of(range).iter().map(|node| nodes[&node.index()]),
            ))
        };
        let top = root(&leaves);
        assert_eq!((tree.root(), hash(0..size)), (top, top));
        for (n, &leaf) in (0..).zip(&leaves) {
            let proof: Vec<_> = merkle::inclusion_path(n, size).into_iter().map(hash).collect();
            assert_eq!(proof, inclusion(n as usize, &leaves));
            assert!(merkle::includes(n, leaf, size, top, &proof));
            assert!(!merkle::includes(n + 1, leaf, size, top, &proof));

            let proof: Vec<_> =
                merkle::consistency_path(n + 1, size).into_iter().map(hash).collect();
            assert_eq!(proof, consistency(n as usize + 1, &leaves, true));
            assert!(merkle::extends((n + 1, hash(0..n + 1)), (size, top), &proof));
            assert!(!merkle::extends((n + 1, Digest::of("other")), (size, top), &proof));
        }
    }
}

#[test]
fn the_largest_size_does_not_overflow() {
    let hash = Digest::of("any");
    for place in [0, 1, u64::MAX - 1, u64::MAX] {
        assert!(!merkle::includes(place, hash, u64::MAX, hash, &[hash; 64]));
        assert!(!merkle::extends((place, hash), (u64::MAX, hash), &[hash; 64]));
    }
}
