-- The segment's fetches that are news to the crawldb.
CREATE TEMP TABLE results AS
SELECT
    f.status = 'fetch_notmodified' AND f.md5 IS NULL AND p.outcome = 'fetch_skipped' AS is_still_unusable,
    if(is_still_unusable, p.outcome, f.status) AS outcome,
    if(is_still_unusable, p.reason, f.reason) AS reason,
    f.entry, f.url, f.code, f.md5, f.etag, f.last_modified, f.outlinks,
    greatest(f.fetched_at, p.fetched_at) AS fetched_at,
    list_filter(f.outlinks, lambda link: link.kind = 'redirect')[1].url AS redirect_to,
    p.host, p.kind, p.score, p.depth, p.repeats, p.is_seed,
    p.modified_at IS NULL AND p.redirect_to IS NULL AS is_first
FROM fetcher f
JOIN pages p USING (url)
WHERE p.fetched_at IS NULL OR p.fetched_at < f.fetched_at
    -- The content of a page's last fetch, parsed again or brought back from elsewhere.
    OR (NOT p.is_stored AND f.status = 'fetch_success' AND f.md5 = p.md5)
QUALIFY row_number() OVER (PARTITION BY f.url ORDER BY f.fetched_at DESC) = 1;
