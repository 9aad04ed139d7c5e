//! Clients that each send a request as soon as the last one is answered.

use std::{
    cell::Cell,
    ops::AddAssign,
    time::{Duration, Instant},
};

use futures_util::future::join_all;

use crate::{
    client::{Buyer, Client},
    server::Server,
};

pub const CLIENTS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Rate {
    pub done: u64,
    pub elapsed: Duration,
}

impl Rate {
    pub fn per_second(self) -> u128 {
        u128::from(self.done) * 1_000_000 / self.elapsed.as_micros()
    }
}

impl AddAssign for Rate {
    fn add_assign(&mut self, more: Self) {
        *self = Self { done: self.done + more.done, elapsed: self.elapsed + more.elapsed };
    }
}

pub async fn connect_all(server: &Server) -> Vec<Client> {
    join_all((0..CLIENTS).map(|_| Client::connect(server))).await
}

pub async fn new_buyers(server: &Server, count: usize) -> Vec<Buyer> {
    let mut clients = connect_all(server).await;
    let shares = clients.iter_mut().enumerate().map(async |(first, client)| {
        let mut buyers = Vec::new();
        for _ in (first..count).step_by(CLIENTS) {
            buyers.push(client.new_buyer().await);
        }
        buyers
    });
    join_all(shares).await.into_iter().flatten().collect()
}

/// Each request is given the next of `subjects`, round and round.
pub async fn sustain<C, S>(
    clients: &mut [C],
    subjects: &[S],
    secs: u64,
    request: impl AsyncFn(&mut C, &S),
) -> Rate {
    let (started, sent) = (Instant::now(), Cell::new(0));
    join_all(clients.iter_mut().map(async |client| {
        while started.elapsed().as_secs() < secs {
            let number = sent.replace(sent.get() + 1);
            request(client, &subjects[number % subjects.len()]).await;
        }
    }))
    .await;
    Rate { done: sent.get() as u64, elapsed: started.elapsed() }
}
