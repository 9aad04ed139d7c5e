-- The complete subtrees of the log's RFC 6962 tree, by their place in an in-order walk.
-- A row never changes.
CREATE TABLE tree_nodes (
    place BIGINT PRIMARY KEY,
    hash TEXT NOT NULL
);

-- Signed notes. The largest one covers exactly the leaves in tree_nodes.
CREATE TABLE checkpoints (
    size BIGINT PRIMARY KEY,
    note TEXT NOT NULL
);

-- Every origin that the log has been served at. The highest turn is the present one.
CREATE TABLE sites (
    origin TEXT PRIMARY KEY,
    rp_id TEXT NOT NULL,
    turn BIGINT NOT NULL
);
