-- A mandate's purchases of the present period, summed in steps of time, so that neither a decision
-- nor the dashboard reads them all. It is derived: a decision that finds none builds it again.
-- All rows of one mandate have the same since and step_millis.
CREATE TABLE tally (
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    since BIGINT NOT NULL,
    step_millis BIGINT NOT NULL,
    -- decided_at / step_millis.
    step BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    spent_cents BIGINT NOT NULL,
    held_cents BIGINT NOT NULL,
    counted BIGINT NOT NULL,
    PRIMARY KEY (mandate_id, step)
);
