CREATE TABLE templates (
    owner  TEXT NOT NULL REFERENCES tokens,
    name   TEXT NOT NULL,
    -- JSON
    record TEXT NOT NULL,
    -- the end of what its last build printed
    log    BLOB NOT NULL DEFAULT x'',
    PRIMARY KEY (owner, name)
) STRICT;
