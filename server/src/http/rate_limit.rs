use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    num::NonZeroU32,
    sync::Arc,
};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::refusal::Refusal;

const TRACKED_CLIENTS: usize = 10_000;

#[derive(Clone)]
pub struct RateLimit {
    limiter: Option<Arc<DefaultKeyedRateLimiter<IpAddr>>>,
    trusted_proxies: u8,
}

impl RateLimit {
    pub fn new(requests_a_minute: u32, trusted_proxies: u8) -> Self {
        let quota = NonZeroU32::new(requests_a_minute).map(Quota::per_minute);
        Self { limiter: quota.map(|quota| Arc::new(RateLimiter::keyed(quota))), trusted_proxies }
    }

    /// Counted from the right, since a client can write whatever it likes on the left.
    fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
        let hop = self.trusted_proxies.checked_sub(1).and_then(|skipped| hops.nth(skipped.into()));
        let forwarded =
            hop.and_then(|hop| str::from_utf8(hop).ok()).map(str::trim).and_then(|hop| {
                hop.parse()
                    .or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip()))
                    .ok()
            });
        match forwarded.unwrap_or(peer).to_canonical() {
            // One subscriber has a whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }
    }
}

pub async fn enforce(
    State(limit): State<RateLimit>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    if let Some(limiter) = limit.limiter.as_ref().filter(|_| request.uri().path() != "/healthz") {
        if limiter.len() > TRACKED_CLIENTS {
            limiter.retain_recent();
        }
        if let Err(denied) = limiter.check_key(&limit.client(peer.ip(), request.headers())) {
            let secs = denied.wait_time_from(limiter.clock().now()).as_secs() + 1;
            let message = format!("Too many requests. Try again in {secs} s.");
            let refusal = Refusal::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message);
            return ([(header::RETRY_AFTER, HeaderValue::from(secs))], refusal).into_response();
        }
    }
    next.run(request).await
}
