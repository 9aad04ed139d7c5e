-- The one account that sees a demo visitor's shop. NULL when everyone does.
ALTER TABLE sellers ADD COLUMN visible_to TEXT REFERENCES accounts (id);
CREATE INDEX sellers_by_viewer ON sellers (visible_to);
CREATE INDEX sellers_by_owner ON sellers (account_id);

-- Lowercase words, each with a space on both sides.
ALTER TABLE listings ADD COLUMN search_text TEXT NOT NULL DEFAULT '';
DROP INDEX listings_by_item;
CREATE INDEX listings_by_item ON listings (seller_slug, item_key, flagged, price_cents);
CREATE INDEX listings_by_price ON listings (seller_slug, flagged, price_cents, sku);

-- What a purchase took from tracked stock, so that exactly this is given back, and once.
CREATE TABLE stock_taken (
    purchase_id TEXT NOT NULL REFERENCES purchases (id),
    seller_slug TEXT NOT NULL,
    sku TEXT NOT NULL,
    quantity BIGINT NOT NULL,
    PRIMARY KEY (purchase_id, sku)
);

-- They count for the account that imported them: in the demo each visitor is their own operator.
CREATE TABLE reference_prices (
    account_id TEXT NOT NULL REFERENCES accounts (id),
    currency TEXT NOT NULL,
    item_key TEXT NOT NULL,
    title TEXT NOT NULL,
    price_cents BIGINT NOT NULL CHECK (price_cents > 0),
    PRIMARY KEY (account_id, currency, item_key)
);

-- A file that was read, between its preview and its saving. An account has at most one.
CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL UNIQUE REFERENCES accounts (id),
    expires_at BIGINT NOT NULL,
    preview TEXT NOT NULL,
    listings TEXT NOT NULL
);
