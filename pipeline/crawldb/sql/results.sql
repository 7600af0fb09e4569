-- The segment's fetches that are news to the crawldb, and the documents that came of them.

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

CREATE TEMP TABLE parsed AS
SELECT
    d.entry, d.sub_entry, d.url, r.url AS page_url, r.host, r.fetched_at, d.status, d.reason, d.md5, d.content_type,
    d.canonical,
    d.status = 'success' AND NOT coalesce(d.noindex, false) AS is_searchable,
    coalesce(d.needs_javascript, false) AS needs_javascript,
    md5((
        d.md5, t.text_hash, t.main_length, d.content_type, d.title, d.description, d.headings, d.author, d.date,
        d.language, d.noarchive, d.metadata
    )::VARCHAR) AS revision,
    t.is_thin, t.is_notice, t.text_hash, t.gist_hash
FROM parse_data d
JOIN results r USING (entry)
JOIN (
    SELECT
        entry, sub_entry,
        strlen(main_text) AS main_length,
        strlen(text) < 500 AS is_thin,
        -- A login or error page often quotes the path that was asked for, the time, or the request's id.
        if(strlen(text) < 1000, text, '') ~ '(?is).*\b((sign|log) ?[io]n|password|maintenance|unavailable|error)\b.*'
            AS is_notice,
        replace(text, regexp_extract(url, '//[^/]*(/.+)', 1), '') AS pathless,
        md5_number_lower(if(is_notice, regexp_replace(pathless, '\S*(\d\S*\d\S*\d|%2F)\S*', '', 'g'), pathless))
            AS text_hash,
        coalesce(nullif(main_text, ''), text) AS body,
        -- Only the start is read, so the length must tell apart real pages that open with the same long menu.
        md5_number_lower(regexp_replace(body[:4000], '-?\b\d+\b', '', 'g') || greatest(strlen(body), 4000) // 64)
            AS gist_hash
    FROM parse_text
) t USING (entry, sub_entry);

SELECT count(*) FROM results;
