-- Whether this data is of real money. NULL until a server that can pay has started on it.
ALTER TABLE log_head ADD COLUMN live BIGINT;
UPDATE log_head SET live = 0 WHERE EXISTS (SELECT 1 FROM sellers WHERE account_id IS NULL);
