-- One row for each URL to fetch this round, best first.
WITH
ready AS NOT MATERIALIZED (
    SELECT url, score, is_new, host
    FROM due
    WHERE host NOT IN (SELECT host FROM hosts WHERE greatest(paused_until, given_up_until) > $now)
        AND ($only::VARCHAR[] IS NULL OR url IN (SELECT unnest($only::VARCHAR[])))
),
paces AS (
    SELECT host, urls, coalesce(domain, host) AS counted_as, greatest(pace, if(host = '', 0, $delay), 1e-6) AS seconds
    FROM (SELECT host, count(*) AS urls FROM ready GROUP BY host)
    LEFT JOIN hosts USING (host)
    LEFT JOIN domains USING (host)
),
-- A round lasts until the quickest host runs out of URLs, so that it does not wait long for its next level of links.
caps AS (
    SELECT
        host, counted_as,
        least($round_seconds, greatest($min_round_seconds, min(urls * seconds) OVER ())) AS round_seconds,
        least($per_host::DOUBLE, greatest(1, round(round_seconds / seconds))) AS cap
    FROM paces
),
-- Hosts are capped before the overall limit, so one large site cannot fill the round.
best AS (
    SELECT url, score, is_new, counted_as
    FROM ready
    JOIN caps USING (host)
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
    if(is_stored OR outcome = 'fetch_skipped', etag, NULL) AS etag,
    if(is_stored OR outcome = 'fetch_skipped', last_modified, NULL) AS last_modified
FROM pages
JOIN chosen USING (url)
LEFT JOIN roots USING (url)
ORDER BY score DESC, url;
