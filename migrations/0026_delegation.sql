-- A mandate may draw on another. All of these are NULL for a root mandate of an agent.
ALTER TABLE mandates ADD COLUMN root_id TEXT;
-- The root's signer, whose wallet pays.
ALTER TABLE mandates ADD COLUMN payer_id TEXT;
-- Set for a budget: the person who may sign mandates under it.
ALTER TABLE mandates ADD COLUMN holder_id TEXT;
ALTER TABLE mandates ADD COLUMN depth BIGINT NOT NULL DEFAULT 0;
ALTER TABLE mandates ADD COLUMN has_children BIGINT NOT NULL DEFAULT 0;
-- Held and paid purchases of the mandates beneath it.
ALTER TABLE mandates ADD COLUMN purchases_below BIGINT NOT NULL DEFAULT 0;
-- While it is paused: the rank of whoever paused it. Only that rank or a higher one resumes it.
ALTER TABLE mandates ADD COLUMN paused_by_rank BIGINT;
CREATE INDEX mandates_by_holder ON mandates (holder_id) WHERE holder_id IS NOT NULL;

-- One row for each mandate above another.
CREATE TABLE mandate_ancestors (
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    ancestor_id TEXT NOT NULL REFERENCES mandates (id),
    PRIMARY KEY (mandate_id, ancestor_id)
);
CREATE INDEX mandate_descendants ON mandate_ancestors (ancestor_id, mandate_id);

-- Whose the passkeys in the present revision's `approvals` are.
CREATE TABLE mandate_approvers (
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    key_id TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (mandate_id, key_id)
);

-- An offer of a budget. The row goes when the budget is signed or the offer is withdrawn.
CREATE TABLE budget_invitations (
    id TEXT PRIMARY KEY,
    giver_id TEXT NOT NULL REFERENCES accounts (id),
    token_hash TEXT NOT NULL UNIQUE,
    draft TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Set once it is accepted.
    invitee_id TEXT REFERENCES accounts (id)
);
CREATE INDEX budget_invitations_by_giver ON budget_invitations (giver_id, created_at);

-- A purchase as each mandate above its own counts it. The columns are those of `purchases`, but
-- `seq` and `verdict` are of that mandate's own record.
CREATE TABLE parent_holds (
    purchase_id TEXT NOT NULL REFERENCES purchases (id),
    mandate_id TEXT NOT NULL REFERENCES mandates (id),
    seq BIGINT NOT NULL,
    decided_at BIGINT NOT NULL,
    seller_slug TEXT NOT NULL,
    verdict TEXT NOT NULL,
    state TEXT NOT NULL,
    held_cents BIGINT NOT NULL,
    spent_cents BIGINT NOT NULL DEFAULT 0,
    counted BIGINT NOT NULL,
    committed_at BIGINT,
    PRIMARY KEY (purchase_id, mandate_id)
);
CREATE INDEX parent_holds_by_time ON parent_holds (mandate_id, decided_at);
CREATE INDEX parent_holds_by_mandate ON parent_holds (mandate_id, seq);
CREATE INDEX parent_holds_open ON parent_holds (mandate_id, state) WHERE held_cents > 0;
CREATE INDEX parent_holds_paid ON parent_holds (mandate_id, seller_slug) WHERE state IN ('paid', 'refunded');

-- The approvals that a purchase has had. `key_id` is empty for one given by session.
CREATE TABLE purchase_approvals (
    purchase_id TEXT NOT NULL REFERENCES purchases (id),
    account_id TEXT NOT NULL REFERENCES accounts (id),
    key_id TEXT NOT NULL,
    PRIMARY KEY (purchase_id, account_id, key_id)
);

-- Who can approve each waiting purchase now.
CREATE TABLE pending_approvers (
    purchase_id TEXT NOT NULL REFERENCES purchases (id),
    account_id TEXT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (purchase_id, account_id)
);
CREATE INDEX pending_approvers_by_account ON pending_approvers (account_id);
INSERT INTO pending_approvers (purchase_id, account_id) SELECT id, account_id FROM purchases WHERE state = 'awaiting_approval';
