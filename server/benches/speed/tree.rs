//! Whether a decision slows down as its root gains mandates. Both trees are on one server, and one
//! client sends each a cart in turn.

use std::time::Instant;

use crate::{
    client::{Buyer, Client},
    database::{Database, Kind},
    ratio,
    server::Server,
};

/// How many mandates are beneath each root.
const SIZES: [usize; 2] = [10, 1_000];
const SAMPLES: usize = 2_000;

pub async fn measure(kind: &Kind) {
    println!("\n{kind}, a root with 10 mandates against one with 1,000; times are microseconds");
    let database = Database::create(kind).await;
    let server = Server::start(&database, &["--no-jobs"]);
    let mut client = Client::connect(&server).await;
    let trees = [plant(&mut client, SIZES[0]).await, plant(&mut client, SIZES[1]).await];
    let mut micros = [Vec::new(), Vec::new()];
    for sample in 0..SAMPLES {
        for (buyers, micros) in trees.iter().zip(&mut micros) {
            let started = Instant::now();
            client.propose(&buyers[sample % buyers.len()]).await;
            micros.push(started.elapsed().as_micros());
        }
    }
    micros.iter_mut().for_each(|micros| micros.sort_unstable());
    for percentile in [50, 99] {
        let [small, large] = micros.each_ref().map(|micros| micros[SAMPLES * percentile / 100]);
        println!("  decision p{percentile}: {small}, then {large}: {}", ratio(large, small));
    }
}

/// A root, and teams under it that each have nine buyers. Returns the buyers.
async fn plant(client: &mut Client, mandates: usize) -> Vec<Buyer> {
    let (root, mut buyers) = (client.new_buyer().await, Vec::new());
    for _ in 0..mandates / 10 {
        let team = client.new_buyer_under(Some(&root)).await;
        for _ in 0..9 {
            buyers.push(client.new_buyer_under(Some(&team)).await);
        }
    }
    buyers
}
