-- People on a server that is no demo. A member has a name; a demo visitor has none.
ALTER TABLE accounts ADD COLUMN name TEXT;
-- The name in lowercase, which the two databases would fold differently.
ALTER TABLE accounts ADD COLUMN name_key TEXT;
ALTER TABLE accounts ADD COLUMN operator BIGINT NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN may_sell BIGINT NOT NULL DEFAULT 0;
-- A demo visitor whose private data has been removed.
ALTER TABLE accounts ADD COLUMN cleared BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX accounts_by_name ON accounts (name_key);
CREATE INDEX visitors_by_age ON accounts (created_at) WHERE demo = 1 AND cleared = 0;

ALTER TABLE sessions ADD COLUMN browser TEXT NOT NULL DEFAULT '';

-- Has a row from a restore until the operator has reconciled.
CREATE TABLE restores (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    restored_at BIGINT NOT NULL
);

-- Holds the demo's sellers out of sight while the server is no demo. Nobody can sign in as it.
INSERT INTO accounts (id, demo, created_at, cleared) VALUES ('nobody', 1, 0, 1);
-- Holds the reference prices that count for every member.
INSERT INTO accounts (id, demo, created_at) VALUES ('market', 0, 0);
