-- Neither prompts nor answers are kept here.
CREATE TABLE model_calls (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    at BIGINT NOT NULL,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    -- Millionths of a US dollar: the reservation, until the call's own count replaces it.
    cost_micros BIGINT NOT NULL,
    -- NULL unless the server counted them.
    input_tokens BIGINT,
    output_tokens BIGINT,
    state TEXT NOT NULL,
    problem TEXT
);
CREATE INDEX model_calls_by_time ON model_calls (at, cost_micros);
CREATE INDEX model_calls_by_account ON model_calls (account_id, at);

-- What a model wrote for a person to review. Nothing reads one but its page.
CREATE TABLE model_drafts (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    subject TEXT NOT NULL,
    content TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- The model that the intent check asked, if it asked one.
ALTER TABLE purchases ADD COLUMN intent_model TEXT;

-- One request to the built-in shopping agent.
CREATE TABLE errands (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    number BIGINT NOT NULL,
    request TEXT NOT NULL,
    model TEXT,
    started_at BIGINT NOT NULL,
    -- It does nothing after this time, even if its server died before it could say so.
    deadline BIGINT NOT NULL,
    finished BIGINT NOT NULL DEFAULT 0,
    UNIQUE (account_id, number)
);

CREATE TABLE errand_steps (
    errand_id TEXT NOT NULL REFERENCES errands (id),
    number BIGINT NOT NULL,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    detail TEXT NOT NULL,
    purchase_id TEXT REFERENCES purchases (id),
    PRIMARY KEY (errand_id, number)
);
