-- What a second processor needs.

ALTER TABLE sales ADD COLUMN rail TEXT NOT NULL DEFAULT 'paypal';
ALTER TABLE webhook_events ADD COLUMN rail TEXT NOT NULL DEFAULT 'paypal';

-- When an order was last asked for, at a processor that may open a second one if asked again.
ALTER TABLE purchases ADD COLUMN order_asked_at BIGINT;
CREATE INDEX purchases_by_order ON purchases (order_id) WHERE order_id IS NOT NULL;
