-- For a paid tool call: the price that was claimed, and the challenge or the settlement behind it.
ALTER TABLE purchases ADD COLUMN claim_json TEXT;
ALTER TABLE purchases ADD COLUMN payment_header TEXT;
-- The latest consent receipt, and its mandateHash.
ALTER TABLE purchases ADD COLUMN consent_jws TEXT;
ALTER TABLE purchases ADD COLUMN consent_hash TEXT;
CREATE UNIQUE INDEX purchases_by_consent ON purchases (consent_hash) WHERE consent_hash IS NOT NULL;

-- A payment from elsewhere counts once, under whichever mandate.
ALTER TABLE purchases ADD COLUMN payment_ref TEXT;
CREATE INDEX purchases_by_payment ON purchases (payment_ref) WHERE payment_ref IS NOT NULL;
CREATE UNIQUE INDEX payments_count_once ON purchases (payment_ref) WHERE payment_ref IS NOT NULL AND counted = 1;

-- The log has only the reason's salted hash.
CREATE TABLE revocation_reasons (
    mandate_id TEXT PRIMARY KEY REFERENCES mandates (id),
    reason TEXT NOT NULL,
    salt TEXT NOT NULL
);
