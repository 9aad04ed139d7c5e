-- Why a listing is flagged. It quotes the seller's text, so only the seller may read it.
ALTER TABLE listings ADD COLUMN flag_reason TEXT;

-- What one matching word is worth in a search. A listing of many words gets less for each.
ALTER TABLE listings ADD COLUMN word_weight BIGINT NOT NULL DEFAULT 1;
