CREATE TABLE reviews (
	id           TEXT PRIMARY KEY,
	status       TEXT NOT NULL,
	rev          INTEGER NOT NULL,
	root         TEXT NOT NULL,
	shallow      INTEGER NOT NULL,
	location     TEXT NOT NULL,
	change_key   TEXT NOT NULL,
	supersedes   TEXT REFERENCES reviews,
	base_commit  TEXT NOT NULL,
	base_label   TEXT NOT NULL,
	head_commit  TEXT NOT NULL,
	head_label   TEXT NOT NULL,
	author       TEXT NOT NULL,
	verdict      TEXT NOT NULL,
	created      INTEGER NOT NULL,
	updated      INTEGER NOT NULL,
	submitted    INTEGER,
	generated_by TEXT NOT NULL,
	summary      TEXT NOT NULL
) STRICT;
CREATE INDEX reviews_by_subject ON reviews (head_commit, base_commit);
CREATE UNIQUE INDEX one_draft_per_subject ON reviews (head_commit, base_commit) WHERE status = 'draft';
CREATE INDEX reviews_by_change ON reviews (change_key, root, shallow, location);
CREATE INDEX reviews_by_root ON reviews (root);
CREATE INDEX reviews_by_predecessor ON reviews (supersedes) WHERE supersedes IS NOT NULL;

CREATE TABLE threads (
	id              TEXT PRIMARY KEY,
	review          TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
	kind            TEXT NOT NULL,
	side            TEXT NOT NULL,
	path            TEXT NOT NULL,
	placement       TEXT NOT NULL,
	symbol          TEXT NOT NULL,
	symbol_kind     TEXT NOT NULL,
	origin_commit   TEXT NOT NULL,
	origin_path     TEXT NOT NULL,
	origin_blob     TEXT NOT NULL,
	origin_line     INTEGER NOT NULL,
	origin_end_line INTEGER NOT NULL,
	seen_commit     TEXT NOT NULL,
	seen_path       TEXT NOT NULL,
	seen_blob       TEXT NOT NULL,
	seen_line       INTEGER NOT NULL,
	seen_end_line   INTEGER NOT NULL,
	context_above   INTEGER NOT NULL,
	excerpt         TEXT NOT NULL,
	context         BLOB
) STRICT;
CREATE INDEX threads_by_review ON threads (review);

CREATE TABLE entries (
	seq          INTEGER PRIMARY KEY,
	id           TEXT NOT NULL UNIQUE,
	thread       TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
	review       TEXT REFERENCES reviews,
	kind         TEXT NOT NULL,
	target       TEXT NOT NULL,
	author       TEXT NOT NULL,
	created      INTEGER NOT NULL,
	posted       INTEGER,
	flag         TEXT NOT NULL,
	generated_by TEXT NOT NULL,
	body         TEXT NOT NULL,
	suggestion   TEXT
) STRICT;
CREATE INDEX entries_by_thread ON entries (thread);
CREATE INDEX entries_by_review ON entries (review);

CREATE TABLE marks (
	review      TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
	path        TEXT NOT NULL,
	viewed      INTEGER NOT NULL,
	old_mode    TEXT NOT NULL,
	old_blob    TEXT NOT NULL,
	new_mode    TEXT NOT NULL,
	new_blob    TEXT NOT NULL,
	base_commit TEXT NOT NULL,
	head_commit TEXT NOT NULL,
	rev         INTEGER NOT NULL,
	PRIMARY KEY (review, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE unsent (
	key        TEXT PRIMARY KEY,
	review     TEXT NOT NULL REFERENCES reviews,
	purpose    TEXT NOT NULL,
	place      TEXT REFERENCES threads,
	target     TEXT NOT NULL,
	flag       TEXT NOT NULL,
	rev        INTEGER NOT NULL,
	updated    INTEGER NOT NULL,
	body       TEXT NOT NULL,
	suggestion TEXT
) STRICT;
CREATE INDEX unsent_by_review ON unsent (review);

CREATE TABLE tabs (
	review     TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
	position   INTEGER NOT NULL,
	is_current INTEGER NOT NULL,
	path       TEXT NOT NULL,
	side       TEXT NOT NULL,
	line       INTEGER NOT NULL,
	col        INTEGER NOT NULL,
	PRIMARY KEY (review, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE moves (
	review      TEXT NOT NULL REFERENCES reviews ON DELETE CASCADE,
	base_commit TEXT NOT NULL,
	head_commit TEXT NOT NULL,
	moved       INTEGER NOT NULL
) STRICT;
CREATE INDEX moves_by_subject ON moves (head_commit, base_commit);
CREATE INDEX moves_by_review ON moves (review);

CREATE TABLE writes (
	rev     INTEGER PRIMARY KEY,
	id      TEXT NOT NULL UNIQUE,
	digest  BLOB NOT NULL,
	writer  TEXT NOT NULL,
	review  TEXT NOT NULL,
	touched TEXT NOT NULL,
	answer  TEXT NOT NULL
) STRICT;
