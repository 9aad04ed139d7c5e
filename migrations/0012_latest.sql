-- An operator's pages list the latest of these, over all buyers.
CREATE INDEX jobs_by_age ON jobs (created_at);
CREATE INDEX postings_by_age ON postings (at);
