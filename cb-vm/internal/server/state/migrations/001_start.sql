CREATE TABLE tokens (
    owner   TEXT PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    -- SHA-256 of the secret; NULL once it is revoked
    hash    BLOB UNIQUE,
    created INTEGER NOT NULL
) STRICT;

CREATE TABLE sandboxes (
    id        TEXT PRIMARY KEY,
    owner     TEXT NOT NULL REFERENCES tokens,
    -- JSON
    record    TEXT NOT NULL,
    destroyed INTEGER
) STRICT;

CREATE INDEX sandboxes_by_end ON sandboxes (destroyed);
