-- A shop's tax rate, shipping charge and discount, as JSON of integers. NULL if it has none.
ALTER TABLE sellers ADD COLUMN charges TEXT;

-- The parts of a sale's total. A discount is stored above zero.
ALTER TABLE sales ADD COLUMN discount_cents BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sales ADD COLUMN shipping_cents BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sales ADD COLUMN tax_cents BIGINT NOT NULL DEFAULT 0;
-- Derived from the sale's refunds, so that a shop's totals are one sum.
ALTER TABLE sales ADD COLUMN refunded_tax_cents BIGINT NOT NULL DEFAULT 0;
