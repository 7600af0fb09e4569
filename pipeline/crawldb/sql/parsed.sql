-- The documents that came of `results`, with the hashes by which traps and collapsed sites are told.
CREATE TEMP TABLE parsed AS
WITH hashes AS (
    SELECT
        entry, sub_entry,
        strlen(main_text) AS main_length,
        strlen(text) < 500 AS is_thin,  -- Under a paragraph.
        -- A login or error page is short, and often quotes the path that was asked for, the time, or the request's id.
        if(strlen(text) < 1000, text, '') ~ '(?is).*\b((sign|log) ?[io]n|password|maintenance|unavailable|error)\b.*'
            AS is_notice,
        replace(text, regexp_extract(url, '//[^/]*(/.+)', 1), '') AS pathless,
        md5_number_lower(if(is_notice, regexp_replace(pathless, '\S*(\d\S*\d\S*\d|%2F)\S*', '', 'g'), pathless))
            AS text_hash,
        coalesce(nullif(main_text, ''), text) AS body,
        -- The gist is the text without its numbers. Only its start is read, so its length, to the nearest line or so,
        -- must tell apart real pages that open with the same long menu.
        md5_number_lower(regexp_replace(body[:4000], '-?\b\d+\b', '', 'g') || greatest(strlen(body), 4000) // 64)
            AS gist_hash
    FROM parse_text
)
SELECT
    d.entry, d.sub_entry, d.url, r.url AS page_url, r.host, r.fetched_at, d.status, d.reason, d.md5, d.content_type,
    d.canonical,
    d.status = 'success' AND NOT coalesce(d.noindex, false) AS is_searchable,
    coalesce(d.needs_javascript, false) AS needs_javascript,
    md5((
        d.md5, h.text_hash, h.main_length, d.content_type, d.title, d.description, d.headings, d.author, d.date,
        d.language, d.noarchive, d.metadata
    )::VARCHAR) AS revision,
    h.is_thin, h.is_notice, h.text_hash, h.gist_hash
FROM parse_data d
JOIN results r USING (entry)
JOIN hashes h USING (entry, sub_entry);
