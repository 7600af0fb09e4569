-- The crawldb. Every step on it is a scan or a join, so no table has an index.

CREATE TABLE format AS SELECT $version::INTEGER AS version;

-- One row: what the crawldb was last brought in line with.
CREATE TABLE state (
    url_rules VARCHAR,  -- a digest of the settings and plugins that judged the URLs
    parse_rules VARCHAR,  -- and of those that parsed the stored pages
    fetch_rules VARCHAR,  -- and of those under which pages were denied or passed over
    has_widened BOOLEAN NOT NULL DEFAULT false,  -- refused URLs may have come within reach
    last_segment VARCHAR,  -- a name is never used twice, even after pruning
    default_interval BIGINT  -- that pages were scheduled by
);
INSERT INTO state DEFAULT VALUES;

-- The folders in which seeds lie, which say how far the crawl may go.
CREATE TABLE scopes (
    folder VARCHAR NOT NULL,  -- a URL up to its last slash; the whole URL of a seeded file
    host VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    is_given BOOLEAN NOT NULL  -- false for where a seed redirects: in scope, but not trusted with a private address
);

-- Every URL that is part of the crawl.
CREATE TABLE pages (
    url VARCHAR NOT NULL,
    host VARCHAR NOT NULL,  -- without the port; empty for a file
    kind VARCHAR NOT NULL DEFAULT 'page',  -- or 'sitemap'
    -- db_unfetched, db_fetched, db_notmodified, db_duplicate, db_redir_temp, db_redir_perm or db_gone
    status VARCHAR NOT NULL DEFAULT 'db_unfetched',
    reason VARCHAR,  -- what went wrong when it was last fetched or parsed
    outcome VARCHAR,  -- the last fetch's FetchStatus
    code INTEGER,  -- and the protocol's own, such as 404
    is_seed BOOLEAN NOT NULL DEFAULT false,
    barred VARCHAR,  -- why today's URL rules keep it from being fetched
    score DOUBLE NOT NULL,
    depth INTEGER NOT NULL,
    md5 VARCHAR,
    outlinks INTEGER NOT NULL DEFAULT 0,
    retries INTEGER NOT NULL DEFAULT 0,
    fetch_interval BIGINT NOT NULL,  -- seconds
    is_interval_fixed BOOLEAN NOT NULL DEFAULT false,
    added_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    fetched_at TIMESTAMPTZ,  -- the last attempt
    modified_at TIMESTAMPTZ,
    next_fetch_at TIMESTAMPTZ NOT NULL,
    etag VARCHAR,
    last_modified VARCHAR,
    is_stored BOOLEAN NOT NULL DEFAULT false,  -- a segment holds the content that md5, etag and last_modified describe
    redirect_to VARCHAR,
    repeats INTEGER NOT NULL DEFAULT 0,  -- how long the way here has brought nothing new; see trap_signs.sql
    metadata MAP (VARCHAR, VARCHAR)
);

-- Linked URLs that were kept out of the crawl.
CREATE TABLE refused (
    url VARCHAR NOT NULL,
    host VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    from_url VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    depth INTEGER NOT NULL,
    repeats INTEGER NOT NULL,
    copies INTEGER NOT NULL
);

CREATE TABLE links (
    from_url VARCHAR NOT NULL,
    to_url VARCHAR NOT NULL,
    anchor VARCHAR NOT NULL
);

-- What parse made of each page and archive member, and where its text lies.
CREATE TABLE versions (
    url VARCHAR NOT NULL,
    page_url VARCHAR NOT NULL,  -- the fetched URL: the document's own, or its outermost archive's
    host VARCHAR NOT NULL,
    segment VARCHAR NOT NULL,
    entry BIGINT NOT NULL,
    sub_entry INTEGER NOT NULL,
    status VARCHAR NOT NULL,  -- a ParseStatus
    reason VARCHAR,
    md5 VARCHAR,
    content_type VARCHAR,
    fetched_at TIMESTAMPTZ NOT NULL,
    is_searchable BOOLEAN NOT NULL,  -- parsed, and not marked noindex
    needs_javascript BOOLEAN NOT NULL,
    revision VARCHAR NOT NULL,  -- changes with the bytes, and with what another parser makes of the same bytes
    text_hash UBIGINT,
    gist_hash UBIGINT,  -- of the text without its numbers
    words_hash UBIGINT,  -- of the set of its words, if it may be part of a trap; see trap_signs.sql
    canonical VARCHAR,
    duplicate_of VARCHAR,
    held_since TIMESTAMPTZ,  -- set on an old copy that is kept because its page's loss is in doubt
    held_for VARCHAR  -- 'gone', 'collapsed' or 'unreadable'
);

-- What politeness must remember between rounds.
CREATE TABLE hosts (
    host VARCHAR NOT NULL,
    pace DOUBLE NOT NULL,  -- seconds a page, delays and slow answers included, to size the next round
    paused_until TIMESTAMPTZ,  -- no request goes out before this, whatever the user asks
    given_up_until TIMESTAMPTZ,  -- left alone after failures, unless the user starts a crawl
    reason VARCHAR  -- why it is paused or given up
);

CREATE TABLE segments (
    name VARCHAR NOT NULL,
    generated_at TIMESTAMPTZ NOT NULL,
    urls BIGINT NOT NULL,
    is_updated BOOLEAN NOT NULL DEFAULT false,
    is_linked BOOLEAN NOT NULL DEFAULT false,
    is_indexed BOOLEAN NOT NULL DEFAULT false,
    spent_since TIMESTAMPTZ  -- when it was first seen to hold nothing current
);
