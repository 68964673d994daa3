CREATE TABLE part_marks (
	review   TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
	path     TEXT NOT NULL,
	old_mode TEXT NOT NULL,
	old_blob TEXT NOT NULL,
	new_mode TEXT NOT NULL,
	new_blob TEXT NOT NULL,
	viewed   INTEGER NOT NULL,
	rev      INTEGER NOT NULL,
	PRIMARY KEY (review, path, old_mode, old_blob, new_mode, new_blob)
) STRICT, WITHOUT ROWID;
