CREATE TABLE attachments (
	location    TEXT NOT NULL,
	change_key  TEXT NOT NULL,
	destination TEXT NOT NULL,
	base_commit TEXT NOT NULL,
	base_label  TEXT NOT NULL,
	PRIMARY KEY (location, change_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE destinations (
	url         TEXT PRIMARY KEY,
	attempted   INTEGER,
	fetched     INTEGER,
	problem     TEXT NOT NULL,
	needs_token INTEGER NOT NULL,
	content     TEXT NOT NULL
) STRICT;

CREATE TABLE remote_items (
	id          TEXT PRIMARY KEY,
	destination TEXT NOT NULL,
	kind        TEXT NOT NULL,
	thread      TEXT NOT NULL,
	position    INTEGER NOT NULL,
	misses      INTEGER NOT NULL,
	content     TEXT NOT NULL
) STRICT;
CREATE INDEX remote_items_by_destination ON remote_items (destination, position);

CREATE TABLE answers (
	seq         INTEGER PRIMARY KEY,
	id          TEXT NOT NULL UNIQUE,
	destination TEXT NOT NULL,
	thread      TEXT NOT NULL REFERENCES remote_items,
	kind        TEXT NOT NULL,
	author      TEXT NOT NULL,
	created     INTEGER NOT NULL,
	content     TEXT NOT NULL
) STRICT;
CREATE INDEX answers_by_destination ON answers (destination);
CREATE INDEX answers_by_thread ON answers (thread);

CREATE TABLE exports (
	destination TEXT PRIMARY KEY,
	plan        TEXT NOT NULL,
	started     INTEGER NOT NULL,
	problem     TEXT NOT NULL
) STRICT;

CREATE TABLE export_steps (
	destination TEXT NOT NULL,
	key         TEXT NOT NULL,
	head_commit TEXT NOT NULL,
	route       TEXT NOT NULL,
	state       TEXT NOT NULL,
	batch       TEXT NOT NULL,
	ref         TEXT NOT NULL,
	reason      TEXT NOT NULL,
	PRIMARY KEY (destination, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE links (
	destination TEXT NOT NULL,
	key         TEXT NOT NULL,
	digest      TEXT NOT NULL,
	url         TEXT NOT NULL,
	sent        INTEGER,
	PRIMARY KEY (destination, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE pauses (
	origin TEXT PRIMARY KEY,
	until  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
