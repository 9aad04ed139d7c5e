//! Paying the seller for an accepted order, less any debt, and following the money until it lands.

use jiff::Timestamp;
use procura_proof::record::{Event, PayoutState};
use procura_rails::{PayoutOrder, PayoutStatus, RailError};

use crate::{
    Engine, JobKind, Result, Sale, Seat,
    jobs::Next,
    store::{FromRow, Row, Write},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payout {
    pub id: String,
    pub receiver: String,
    /// This order's share.
    pub gross_cents: i64,
    /// Kept back to repay the seller's debt.
    pub offset_cents: i64,
    pub state: PayoutState,
    pub(crate) batch_id: Option<String>,
    pub fee_cents: i64,
    /// Requests to the processor that may have moved money.
    unanswered_requests: i64,
    note: Option<String>,
    retry_wanted: bool,
    pub created_at: Timestamp,
}

impl Engine {
    /// Moves the sale's payout one step on.
    pub(crate) async fn pay_seller(&self, id: &str) -> Result<Next> {
        let sale = Sale::load(&mut *self.store.read().await?, id).await?;
        let Some(payout) = sale.live_payouts().find(|payout| payout.is_unfinished()) else {
            return self.start_payout(&sale).await;
        };
        let Some(batch_id) = &payout.batch_id else {
            return self.send_payout(id, &payout.id).await;
        };
        let rail = self.payouts_on(sale.rail)?;
        let mut answer = rail.look_up_payout(&payout.id, batch_id).await?;
        if answer.status == PayoutStatus::Unclaimed && payout.retry_wanted {
            rail.cancel_payout(batch_id).await?;
            answer = rail.look_up_payout(&payout.id, batch_id).await?;
        }
        let mut write = self.store.write().await?;
        self.follow_payout(&mut write, id, &payout.id, &answer).await?;
        write.commit().await?;
        let amount = sale.money(payout.sent_cents());
        Ok(match answer.status {
            PayoutStatus::Succeeded => Next::Done(format!("{amount} reached {}.", payout.receiver)),
            PayoutStatus::Returned => Next::Done(format!("{amount} came back.")),
            PayoutStatus::Unclaimed if !payout.retry_wanted => Next::Stuck(payout.unclaimed()),
            PayoutStatus::Pending | PayoutStatus::Unclaimed => {
                Next::Retry("PayPal has not finished the payout.".to_owned())
            }
        })
    }

    async fn start_payout(&self, sale: &Sale) -> Result<Next> {
        if let Some(next) = self
            .payout_obstacle(sale, sale.seller_debt_cents(&mut *self.store.read().await?).await?)?
        {
            return Ok(next);
        }
        // No webhook may have told of a dispute or a refund, so look before paying.
        self.read_back(&sale.purchase_id).await?;
        let mut write = self.store.write().await?;
        let sale = Sale::load(write.db(), &sale.purchase_id).await?;
        let debt_cents = sale.seller_debt_cents(write.db()).await?;
        if let Some(next) = self.payout_obstacle(&sale, debt_cents)? {
            return Ok(next);
        }
        let gross_cents = sale.owed_cents().max(0);
        let offset_cents = debt_cents.min(gross_cents);
        let state =
            if offset_cents == gross_cents { PayoutState::Paid } else { PayoutState::Sending };
        // Not random, so that a server restored from a backup repeats it and does not pay twice.
        let id = format!("{}-{}", sale.purchase_id, sale.payouts.len() + 1);
        let seat = Seat::load(write.db(), &sale.seat_id, &sale.seller_slug).await?;
        sql!(
            "INSERT INTO payouts (id, purchase_id, receiver, gross_cents, offset_cents, state, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id, sale.purchase_id, seat.payout_address, gross_cents, offset_cents, state, write.now,
        )
        .run(write.db())
        .await?;
        let event = Event::Payout {
            purchase_id: sale.purchase_id.clone(),
            payout_id: id,
            state,
            payout_cents: gross_cents,
        };
        sale.log(&mut write, event).await?;
        self.rebook(&mut write, &sale.purchase_id, "Payout started").await?;
        write.commit().await?;
        Ok(Next::Done(match offset_cents {
            0 => format!("{} is ready to send.", sale.money(gross_cents)),
            _ => format!(
                "{} is due, with {} set off against debt.",
                sale.money(gross_cents),
                sale.money(offset_cents)
            ),
        }))
    }

    /// Why no new payout can start now. Whatever lifts the reason queues the job again.
    fn payout_obstacle(&self, sale: &Sale, debt_cents: i64) -> Result<Option<Next>> {
        let (done, payable_at) =
            (|note: &str| Some(Next::Done(note.to_owned())), self.payable_at(sale)?);
        Ok(if sale.live_payouts().any(Payout::is_unfinished) {
            Some(Next::Retry("A payout is already on its way.".to_owned()))
        } else if sale.owed_cents() <= 0 && debt_cents >= 0 {
            done("Nothing more is owed.")
        } else if let Some(stuck) = sale.payouts.iter().find(|payout| payout.is_stuck()) {
            Some(Next::Stuck(stuck.trouble()))
        } else if sale.is_disputed() {
            done("Held while the dispute is open.")
        } else if sale.promised_cents() > 0 {
            done("Held until the refund has completed.")
        } else if self.now() < payable_at {
            Some(Next::Later(payable_at, "Waiting out the payout delay.".to_owned()))
        } else {
            None
        })
    }

    async fn send_payout(&self, id: &str, payout_id: &str) -> Result<Next> {
        let mut write = self.store.write().await?;
        let sale = Sale::load(write.db(), id).await?;
        let rail = self.payouts_on(sale.rail)?;
        let unsent = |it: &&Payout| it.id == payout_id && it.state == PayoutState::Sending;
        let Some(payout) = sale.payouts.iter().find(unsent) else {
            return Ok(Next::Retry("The payout has moved on.".to_owned()));
        };
        let doubtful = payout.unanswered_requests > 0;
        // A make-good has no share of the order, so what became of the order does not touch it.
        let overtaken = sale.is_disputed()
            || (payout.gross_cents > 0 && sale.owed_cents() < 0)
            || sale.has_moved_from(&mut write, payout).await?;
        if overtaken && !doubtful {
            let why = "it was withdrawn before it was sent".to_owned();
            self.abandon_payout(&mut write, id, payout, why).await?;
            sale.pay_again(&mut write).await?;
            write.commit().await?;
            return Ok(Next::Done("The order changed before the payout left.".to_owned()));
        }
        if doubtful && self.is_forgotten(payout.created_at, rail.payout_replay_window_secs()) {
            return Ok(Next::Stuck(
                "PayPal may have forgotten this payout's id, so asking again could pay twice."
                    .to_owned(),
            ));
        }
        // Counted before it is sent: a crash from here on leaves a request that may have acted.
        payout.count_requests(&mut write, 1).await?;
        write.commit().await?;
        let amount = sale.money(payout.sent_cents());
        let answer = rail
            .pay_out(PayoutOrder {
                payout_id: &payout.id,
                purchase_id: id,
                receiver: &payout.receiver,
                amount,
            })
            .await;

        let mut write = self.store.write().await?;
        if answer.as_ref().is_err_and(|error| !matches!(error, RailError::InDoubt(_))) {
            payout.count_requests(&mut write, -1).await?;
        }
        let next = match answer {
            Ok(batch_id) => {
                self.adopt_batch(&mut write, id, payout, &batch_id).await?;
                Next::Retry(format!("Sent {amount} as batch {batch_id}."))
            }
            Err(error @ (RailError::InDoubt(_) | RailError::NotSent(_))) => {
                Next::Retry(format!("PayPal did not answer: {error}."))
            }
            Err(error) if doubtful => Next::Stuck(format!(
                "An earlier request may have paid, and PayPal refused this one: {error}."
            )),
            Err(error) => {
                self.abandon_payout(&mut write, id, payout, error.to_string()).await?;
                Next::Done(format!("PayPal refused the payout: {error}."))
            }
        };
        write.commit().await?;
        Ok(next)
    }

    pub(crate) async fn adopt_batch(
        &self,
        write: &mut Write,
        id: &str,
        payout: &Payout,
        batch_id: &str,
    ) -> Result<()> {
        sql!("UPDATE payouts SET batch_id = $2 WHERE id = $1", payout.id, batch_id)
            .run(write.db())
            .await?;
        let pending =
            procura_rails::Payout { status: PayoutStatus::Pending, fee_cents: 0, reason: None };
        self.follow_payout(write, id, &payout.id, &pending).await
    }

    /// For a payout that is known never to have left.
    pub(crate) async fn abandon_payout(
        &self,
        write: &mut Write,
        id: &str,
        payout: &Payout,
        why: String,
    ) -> Result<()> {
        let returned = procura_rails::Payout {
            status: PayoutStatus::Returned,
            fee_cents: 0,
            reason: Some(why),
        };
        self.follow_payout(write, id, &payout.id, &returned).await
    }

    /// Books what the processor says of a payout, unless we already know of a later state.
    pub(crate) async fn follow_payout(
        &self,
        write: &mut Write,
        id: &str,
        payout_id: &str,
        answer: &procura_rails::Payout,
    ) -> Result<()> {
        let (state, memo) = match answer.status {
            PayoutStatus::Pending => (PayoutState::Pending, "Payout sent"),
            PayoutStatus::Unclaimed => (PayoutState::Unclaimed, "Payout unclaimed"),
            PayoutStatus::Succeeded => (PayoutState::Paid, "Payout arrived"),
            PayoutStatus::Returned => (PayoutState::Returned, "Payout came back"),
        };
        let sale = Sale::load(write.db(), id).await?;
        let news = |payout: &&Payout| {
            state > payout.state || (state == payout.state && answer.fee_cents != payout.fee_cents)
        };
        let Some(payout) = sale.payouts.iter().filter(|payout| payout.id == payout_id).find(news)
        else {
            return Ok(());
        };
        let retry_wanted = matches!(state, PayoutState::Unclaimed | PayoutState::Returned)
            && (payout.retry_wanted || sale.has_moved_from(write, payout).await?);
        sql!(
            "UPDATE payouts SET state = $2, fee_cents = $3, note = $4, retry_wanted = $5 WHERE id = $1",
            payout_id,
            state,
            answer.fee_cents,
            answer.reason,
            retry_wanted,
        )
        .run(write.db())
        .await?;
        if state != payout.state {
            let event = Event::Payout {
                purchase_id: id.to_owned(),
                payout_id: payout_id.to_owned(),
                state,
                payout_cents: payout.gross_cents,
            };
            sale.log(write, event).await?;
        }
        if payout.is_stuck() {
            // A payout that is claimed after all must leave the operator's queue.
            let now = write.now;
            sale.queue(write, JobKind::Payout, now).await?;
        }
        self.rebook(write, id, memo).await.map(drop)
    }
}

impl Sale {
    /// Whether the seller has given another address since this payout started.
    async fn has_moved_from(&self, write: &mut Write, payout: &Payout) -> Result<bool> {
        let seat = Seat::load(write.db(), &self.seat_id, &self.seller_slug).await?;
        Ok(seat.payout_address != payout.receiver)
    }

    /// Takes back an unclaimed payout, and pays what is owed to the seller's present address.
    pub(crate) async fn pay_again(&self, write: &mut Write) -> Result<()> {
        sql!("UPDATE payouts SET retry_wanted = 1 WHERE purchase_id = $1 AND state IN ('unclaimed', 'returned')", self.purchase_id)
            .run(write.db())
            .await?;
        let now = write.now;
        self.queue(write, JobKind::Payout, now).await
    }
}

impl Payout {
    pub fn sent_cents(&self) -> i64 {
        self.gross_cents - self.offset_cents
    }

    /// It did not reach the seller, and nobody has yet asked for another try.
    pub fn is_stuck(&self) -> bool {
        matches!(self.state, PayoutState::Unclaimed | PayoutState::Returned) && !self.retry_wanted
    }

    pub(crate) fn is_unfinished(&self) -> bool {
        self.state < PayoutState::Paid || self.is_stuck()
    }

    pub(crate) fn trouble(&self) -> String {
        match self.state {
            PayoutState::Unclaimed => self.unclaimed(),
            _ => format!(
                "The payout to {} came back: {}.",
                self.receiver,
                self.note.as_deref().unwrap_or("no reason given")
            ),
        }
    }

    fn unclaimed(&self) -> String {
        format!("No PayPal account has claimed the payout to {}.", self.receiver)
    }

    async fn count_requests(&self, write: &mut Write, change: i64) -> Result<()> {
        sql!(
            "UPDATE payouts SET unanswered_requests = unanswered_requests + $2 WHERE id = $1",
            self.id,
            change
        )
        .run(write.db())
        .await
        .map(drop)
    }
}

impl FromRow for Payout {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            receiver: row.get("receiver")?,
            gross_cents: row.get("gross_cents")?,
            offset_cents: row.get("offset_cents")?,
            state: row.get("state")?,
            batch_id: row.get("batch_id")?,
            fee_cents: row.get("fee_cents")?,
            unanswered_requests: row.get("unanswered_requests")?,
            note: row.get("note")?,
            retry_wanted: row.get("retry_wanted")?,
            created_at: row.get("created_at")?,
        })
    }
}
