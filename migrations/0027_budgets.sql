-- A holder's request for a larger budget. It goes when the budget is raised. A refused one stays
-- until the next, so that the holder sees the answer.
CREATE TABLE budget_requests (
    mandate_id TEXT PRIMARY KEY REFERENCES mandates (id),
    more_cents BIGINT NOT NULL,
    reason TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    refused BIGINT NOT NULL DEFAULT 0
);

-- Whether members' mandates must draw on a budget. It has no row until an operator answers.
CREATE TABLE budget_requirement (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    required BIGINT NOT NULL
);

-- Set for a made-up person in the demo: the visitor with whom they are erased.
ALTER TABLE accounts ADD COLUMN host_id TEXT;
CREATE INDEX accounts_by_host ON accounts (host_id) WHERE host_id IS NOT NULL;

CREATE INDEX budget_invitations_by_invitee ON budget_invitations (invitee_id) WHERE invitee_id IS NOT NULL;
