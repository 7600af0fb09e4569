-- One row for each URL to fetch this round, best first.
WITH
ready AS (
    SELECT
        url, score, is_new, coalesce(domain, host) AS counted_as,
        -- A slow host gets few URLs, so that the round does not wait for it.
        least($per_host::DOUBLE, greatest(1, $round_seconds / greatest(pace, if(host = '', 0, $delay), 1e-6))) AS cap
    FROM due
    LEFT JOIN hosts USING (host)
    LEFT JOIN domains USING (host)
    WHERE coalesce(greatest(paused_until, given_up_until) <= $now, true)
        AND ($only::VARCHAR[] IS NULL OR url IN (SELECT unnest($only::VARCHAR[])))
),
-- Hosts are capped before the overall limit, so one large site cannot fill the round.
best AS (
    SELECT url, score, is_new, counted_as
    FROM ready
    QUALIFY row_number() OVER (PARTITION BY counted_as ORDER BY score DESC, url) <= cap
    ORDER BY score DESC, url
    LIMIT $top_n
),
chosen AS (
    SELECT url, counted_as
    FROM best
    QUALIFY NOT is_new
        OR coalesce(row_number() OVER (PARTITION BY is_new ORDER BY score DESC, url) <= getvariable('budget'), true)
),
roots AS (
    SELECT c.url, min(s.folder) AS root
    FROM chosen c
    JOIN scopes s ON c.url ^@ 'file:' AND s.host = '' AND if(s.folder LIKE '%/', c.url ^@ s.folder, c.url = s.folder)
    GROUP BY ALL
)
SELECT
    url, host, counted_as, kind, root,
    without_www(host) IN (SELECT without_www(host) FROM scopes WHERE is_given) AS is_seeded,
    if(is_stored, md5, NULL) AS md5,
    if(is_stored, etag, NULL) AS etag,
    if(is_stored, last_modified, NULL) AS last_modified
FROM pages
JOIN chosen USING (url)
LEFT JOIN roots USING (url)
ORDER BY score DESC, url;
