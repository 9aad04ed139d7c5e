-- One schema for SQLite and PostgreSQL: only BIGINT and TEXT. Times are Unix milliseconds,
-- amounts are minor units, and flags are 0 or 1.

-- Every write transaction locks this row first.
CREATE TABLE log_head (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    next_seq BIGINT NOT NULL,
    last_at BIGINT NOT NULL
);
INSERT INTO log_head (id, next_seq, last_at) VALUES (1, 0, 0);

CREATE TABLE log_records (
    seq BIGINT PRIMARY KEY,
    mandate_id TEXT,
    purchase_id TEXT,
    line TEXT NOT NULL
);
CREATE INDEX log_records_by_mandate ON log_records (mandate_id, seq);
CREATE INDEX log_records_by_purchase ON log_records (purchase_id, seq);

-- Public halves only. The key logged last is the one that signs.
CREATE TABLE signing_keys (
    seq BIGINT PRIMARY KEY,
    kid TEXT NOT NULL UNIQUE,
    jwk TEXT NOT NULL
);

CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    demo BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Rises whenever something on the account's pages changes.
    changes BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_account ON sessions (account_id);

-- Anything that may be used once: passkey ceremonies, wallet links, sign-in links.
CREATE TABLE tickets (
    token_hash TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,
    account_id TEXT NOT NULL,
    content TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX tickets_by_expiry ON tickets (expires_at);

CREATE TABLE passkeys (
    credential_id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    public_key TEXT NOT NULL,
    credential TEXT NOT NULL,
    counter BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX passkeys_by_account ON passkeys (account_id);

CREATE TABLE wallets (
    account_id TEXT NOT NULL REFERENCES accounts (id),
    rail TEXT NOT NULL,
    token TEXT NOT NULL,
    label TEXT,
    linked_at BIGINT NOT NULL,
    PRIMARY KEY (account_id, rail)
);

CREATE TABLE mandates (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    agent_name TEXT NOT NULL,
    token_hash TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    purchase_count BIGINT NOT NULL DEFAULT 0,
    -- The end of this mandate's chain in the log.
    record_count BIGINT NOT NULL DEFAULT 0,
    last_record_hash TEXT,
    running_cents BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX mandates_by_account ON mandates (account_id, created_at);

CREATE TABLE mandate_revisions (
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    revision BIGINT NOT NULL,
    jws TEXT NOT NULL,
    claims TEXT NOT NULL,
    words TEXT,
    words_salt TEXT NOT NULL,
    PRIMARY KEY (mandate_id, revision)
);

CREATE TABLE sellers (
    slug TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    currency TEXT NOT NULL,
    -- NULL for a demo seller, which every visitor plays for their own purchases.
    account_id TEXT REFERENCES accounts (id)
);

-- An account acting as a seller. A demo seller has one seat for each visitor.
CREATE TABLE seats (
    account_id TEXT NOT NULL REFERENCES accounts (id),
    seller_slug TEXT NOT NULL REFERENCES sellers (slug),
    payout_address TEXT NOT NULL,
    auto_accept BIGINT NOT NULL DEFAULT 0,
    token_hash TEXT UNIQUE,
    PRIMARY KEY (account_id, seller_slug)
);

CREATE TABLE listings (
    seller_slug TEXT NOT NULL REFERENCES sellers (slug),
    sku TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    category TEXT NOT NULL,
    price_cents BIGINT NOT NULL CHECK (price_cents > 0),
    stock BIGINT,
    -- Equal for the same item at different sellers.
    item_key TEXT NOT NULL,
    flagged BIGINT NOT NULL DEFAULT 0,
    likelier_category TEXT,
    PRIMARY KEY (seller_slug, sku)
);
CREATE INDEX listings_by_item ON listings (item_key);

-- The cart and the twelve results are read from the decision's log record, at seq.
CREATE TABLE purchases (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    idempotency_key TEXT NOT NULL,
    seq BIGINT NOT NULL UNIQUE REFERENCES log_records (seq),
    decided_at BIGINT NOT NULL,
    order_json TEXT NOT NULL,
    order_salt TEXT NOT NULL,
    intent_detail TEXT NOT NULL,
    seller_slug TEXT NOT NULL,
    search_text TEXT NOT NULL,
    verdict TEXT NOT NULL,
    state TEXT NOT NULL,
    held_cents BIGINT NOT NULL CHECK (held_cents >= 0),
    spent_cents BIGINT NOT NULL DEFAULT 0 CHECK (spent_cents >= 0),
    -- Whether it counts towards the limits on the number of purchases.
    counted BIGINT NOT NULL,
    approval_deadline BIGINT,
    -- An approval that waits for the buyer to come back from the processor's page.
    pending_approval TEXT,
    pay_with TEXT NOT NULL,
    committed_at BIGINT,
    wallet_token TEXT,
    -- Requests to the processor that may have moved money.
    unanswered_requests BIGINT NOT NULL DEFAULT 0,
    order_id TEXT,
    capture_id TEXT,
    processor_note TEXT,
    release_reason TEXT,
    receipt_jws TEXT,
    UNIQUE (mandate_id, idempotency_key)
);
CREATE INDEX purchases_by_time ON purchases (mandate_id, decided_at);
CREATE INDEX purchases_by_mandate ON purchases (mandate_id, seq);
CREATE INDEX purchases_by_account ON purchases (account_id, seq);
CREATE INDEX purchases_by_state ON purchases (account_id, state, seq);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    -- The buyer whose purchase it concerns, once that is known.
    account_id TEXT REFERENCES accounts (id),
    kind TEXT NOT NULL,
    subject_id TEXT NOT NULL,
    state TEXT NOT NULL,
    -- When it is due, or when a running job's lease ends. NULL once it is done or stuck.
    run_at BIGINT,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Attempts that failed in a row.
    retries BIGINT NOT NULL DEFAULT 0,
    -- It was asked for again while it ran.
    again BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    UNIQUE (subject_id, kind)
);
CREATE INDEX jobs_by_due_time ON jobs (run_at) WHERE run_at IS NOT NULL;
CREATE INDEX jobs_by_account ON jobs (account_id, created_at);
CREATE INDEX stuck_jobs ON jobs (account_id) WHERE state = 'stuck';

CREATE TABLE job_attempts (
    job_id TEXT NOT NULL REFERENCES jobs (id),
    attempt BIGINT NOT NULL,
    at BIGINT NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (job_id, attempt)
);
