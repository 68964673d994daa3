-- The repositories for which a token's boxes may use the server's GitHub App.
CREATE TABLE grants (
    owner        TEXT NOT NULL REFERENCES tokens,
    -- OWNER/NAME or OWNER/*
    repositories TEXT NOT NULL,
    PRIMARY KEY (owner, repositories)
) STRICT;
