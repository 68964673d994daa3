CREATE TABLE citations (
	seq          INTEGER PRIMARY KEY,
	id           TEXT NOT NULL UNIQUE,
	review       TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
	author       TEXT NOT NULL,
	cited        INTEGER NOT NULL,
	run_id       TEXT NOT NULL,
	run          TEXT NOT NULL,
	output_bytes INTEGER NOT NULL,
	tail_cut     INTEGER NOT NULL,
	tail         TEXT NOT NULL,
	output       BLOB NOT NULL,
	UNIQUE (review, run_id)
) STRICT;
