//! Whether a purchase and the dashboard slow down as the log grows tenfold. Both servers run at
//! once and are asked in turn, by one client.

use std::time::Instant;

use crate::{
    client::{Buyer, Client},
    database::{Database, Kind},
    history,
    load::{CLIENTS, connect_all, new_buyers, sustain},
    ratio,
    server::Server,
};

const RECORDS: [u64; 2] = [100_000, 1_000_000];
/// So each has 1,000 records in the smaller log, and 10,000 in the larger.
const MANDATES: usize = 100;
const SAMPLES: usize = 2_000;

struct Grown {
    client: Client,
    buyers: Vec<Buyer>,
    server: Server,
    _database: Database,
}

pub async fn measure(kind: &Kind) {
    println!("\n{kind}, a small log against a large one; times are microseconds");
    let mut pair = [grow(kind, RECORDS[0]).await, grow(kind, RECORDS[1]).await];
    compare("dashboard", &mut pair, view_dashboard).await;
    compare("purchase", &mut pair, async |client, buyer| client.propose(buyer).await).await;
    let [_, Grown { server, buyers, .. }] = &pair;
    sustain(&mut connect_all(server).await, buyers, 10, async |client, buyer| {
        client.propose(buyer).await;
        view_dashboard(client, buyer).await;
    })
    .await;
    println!("  peak memory with {CLIENTS} clients on the large log {}", server.peak_memory());
}

async fn grow(kind: &Kind, records: u64) -> Grown {
    let database = Database::create(kind).await;
    let server = Server::start(&database, &[]);
    let buyers = new_buyers(&server, MANDATES).await;
    let paid = Client::connect(&server).await.buy(&buyers[0]).await;
    drop(server);
    history::fill(&database, paid["id"].as_str().unwrap(), records).await;
    let server = Server::start(&database, &["--no-jobs"]);
    let mut client = Client::connect(&server).await;
    // The copies were not tallied as they were made, so a first decision does that.
    for buyer in &buyers {
        client.propose(buyer).await;
    }
    Grown { client, buyers, server, _database: database }
}

async fn view_dashboard(client: &mut Client, buyer: &Buyer) {
    let page = client.get("/dashboard", ("cookie", &buyer.cookie)).await;
    assert!(str::from_utf8(&page).unwrap().contains("Ground turmeric"));
}

async fn compare(what: &str, pair: &mut [Grown; 2], request: impl AsyncFn(&mut Client, &Buyer)) {
    let mut micros = [Vec::new(), Vec::new()];
    for sample in 0..SAMPLES {
        for (Grown { client, buyers, .. }, micros) in pair.iter_mut().zip(&mut micros) {
            let started = Instant::now();
            request(client, &buyers[sample % MANDATES]).await;
            micros.push(started.elapsed().as_micros());
        }
    }
    micros.iter_mut().for_each(|micros| micros.sort_unstable());
    for percentile in [50, 99] {
        let [small, large] = micros.each_ref().map(|micros| micros[SAMPLES * percentile / 100]);
        println!("  {what} p{percentile}: {small}, then {large}: {}", ratio(large, small));
    }
}
