-- Where each person is told of things.
CREATE TABLE notification_channels (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    -- Encrypted with the vault's key.
    address TEXT NOT NULL,
    -- unconfirmed, active, gone or closing.
    state TEXT NOT NULL,
    -- The topics that it does not get, each between commas. So a new topic starts switched on.
    muted TEXT NOT NULL,
    -- The passkey that added it.
    passkey_id TEXT,
    -- It is told of no log record before this one.
    since_seq BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- The number of its newest notice.
    queued BIGINT NOT NULL DEFAULT 0,
    -- When a server last took it or gave it back, and how long others must then leave it alone.
    tried_at BIGINT NOT NULL DEFAULT 0,
    wait_millis BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Attempts that failed in a row.
    failures BIGINT NOT NULL DEFAULT 0,
    result_at BIGINT,
    -- NULL if the last message was taken.
    problem TEXT,
    -- Notices that grew too old to send.
    given_up BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX notification_channels_by_account ON notification_channels (account_id);

-- Notices that a channel has not taken yet.
CREATE TABLE notification_outbox (
    channel_id TEXT NOT NULL REFERENCES notification_channels (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    topic TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    path TEXT NOT NULL,
    -- How long after the channel's last message it may go.
    gap_millis BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (channel_id, number)
);
CREATE INDEX notification_outbox_by_path ON notification_outbox (path, topic);

-- The first log record that has not been turned into notices.
CREATE TABLE notification_cursor (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    next_seq BIGINT NOT NULL
);
INSERT INTO notification_cursor (id, next_seq) SELECT 1, next_seq FROM log_head;

-- How often something has happened to a person, for what may happen once, or only so often.
CREATE TABLE notification_counts (
    account_id TEXT NOT NULL,
    name TEXT NOT NULL,
    times BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (account_id, name)
);
CREATE INDEX notification_counts_by_expiry ON notification_counts (expires_at);

-- The key that signs Web Push requests, encrypted with the vault's key.
CREATE TABLE push_key (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    secret TEXT NOT NULL
);
