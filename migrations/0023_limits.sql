-- The running totals of a mandate's limits, as JSON. It is derived from the purchases, and is built
-- again when it is missing or is of another revision.
CREATE TABLE limit_counters (
    mandate_id TEXT PRIMARY KEY,
    revision BIGINT NOT NULL,
    counters TEXT NOT NULL
);

-- Listings that screening could not place, and that were approved under a mandate.
CREATE TABLE approved_listings (
    mandate_id TEXT NOT NULL,
    listing_key TEXT NOT NULL,
    PRIMARY KEY (mandate_id, listing_key)
);

CREATE INDEX purchases_paid_by_seller ON purchases (mandate_id, seller_slug) WHERE state IN ('paid', 'refunded');
