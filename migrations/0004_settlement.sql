-- Where a captured payment goes next.

-- The buyer's delivery address. It is in no mandate, receipt or log record.
ALTER TABLE accounts ADD COLUMN address TEXT;

-- One row for each completed capture.
CREATE TABLE sales (
    purchase_id TEXT PRIMARY KEY REFERENCES purchases (id),
    -- The capture's log record.
    seq BIGINT NOT NULL,
    mandate_id TEXT NOT NULL,
    buyer_id TEXT NOT NULL,
    seat_id TEXT NOT NULL,
    seller_slug TEXT NOT NULL,
    order_id TEXT NOT NULL,
    capture_id TEXT NOT NULL,
    currency TEXT NOT NULL,
    total_cents BIGINT NOT NULL,
    fee_cents BIGINT NOT NULL DEFAULT 0,
    returned_cents BIGINT NOT NULL DEFAULT 0 CHECK (returned_cents <= total_cents),
    -- Captured after its hold was released, so that no seller ever sees it.
    late BIGINT NOT NULL,
    answer TEXT,
    answered_at BIGINT,
    address TEXT,
    carrier TEXT,
    tracking_number TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX sales_by_seat ON sales (seat_id, seller_slug, seq);
CREATE INDEX sales_by_seller_account ON sales (seat_id, seq);
CREATE INDEX sales_by_buyer ON sales (buyer_id, seq);

CREATE TABLE refunds (
    id TEXT PRIMARY KEY,
    purchase_id TEXT NOT NULL REFERENCES sales (purchase_id),
    cause TEXT NOT NULL,
    cents BIGINT NOT NULL CHECK (cents > 0),
    state TEXT NOT NULL,
    processor_id TEXT,
    -- The seller's idempotency key.
    request_key TEXT,
    unanswered_requests BIGINT NOT NULL DEFAULT 0,
    note TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX refunds_by_purchase ON refunds (purchase_id);

CREATE TABLE payouts (
    id TEXT PRIMARY KEY,
    purchase_id TEXT NOT NULL REFERENCES sales (purchase_id),
    receiver TEXT NOT NULL,
    -- What is sent is the gross less the offset, which repays the seller's debt.
    gross_cents BIGINT NOT NULL,
    offset_cents BIGINT NOT NULL,
    state TEXT NOT NULL,
    batch_id TEXT,
    fee_cents BIGINT NOT NULL DEFAULT 0,
    unanswered_requests BIGINT NOT NULL DEFAULT 0,
    note TEXT,
    -- Someone asked for it to be taken back and paid again.
    retry_wanted BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE INDEX payouts_by_purchase ON payouts (purchase_id);

CREATE TABLE disputes (
    id TEXT PRIMARY KEY,
    purchase_id TEXT NOT NULL REFERENCES sales (purchase_id),
    reason TEXT NOT NULL,
    cents BIGINT NOT NULL,
    state TEXT NOT NULL,
    lost_cents BIGINT NOT NULL,
    respond_by BIGINT,
    accepts_evidence BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    narrative TEXT,
    submitted_at BIGINT
);
CREATE INDEX disputes_by_purchase ON disputes (purchase_id);

-- The double-entry ledger. Debits are positive, and the rows of one entry sum to zero.
CREATE TABLE postings (
    purchase_id TEXT NOT NULL REFERENCES sales (purchase_id),
    entry BIGINT NOT NULL,
    book TEXT NOT NULL,
    cents BIGINT NOT NULL,
    currency TEXT NOT NULL,
    buyer_id TEXT NOT NULL,
    seat_id TEXT NOT NULL,
    seller_slug TEXT NOT NULL,
    memo TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (purchase_id, entry, book)
);
CREATE INDEX postings_by_seat ON postings (seat_id, seller_slug, book);
CREATE INDEX postings_by_buyer ON postings (buyer_id, at);

-- Verified events, exactly as received.
CREATE TABLE webhook_events (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    received_at BIGINT NOT NULL
);
