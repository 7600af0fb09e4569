-- One row for each URL to fetch this round, best first.

-- Hosts are capped before the overall limit, so one large site cannot fill the round.
CREATE TEMP MACRO best_of(urls, top_n) AS TABLE
SELECT url, score, is_new, counted_as
FROM query_table(urls)
JOIN caps USING (host)
QUALIFY row_number() OVER (PARTITION BY counted_as ORDER BY score DESC, url) <= cap
ORDER BY score DESC, url
LIMIT top_n;

-- Ranking is the costly step. If a tenth of the URLs can fill the round, none that is worse than its last need be ranked.
SET VARIABLE last = (
    WITH tenth AS (FROM ready WHERE hash(url) % 10 = 0 AND (SELECT sum(urls) / 10 FROM caps) > $top_n)
    SELECT max_by({'score': score, 'url': url}, (-score, url)) FROM best_of('tenth', $top_n) HAVING count(*) = $top_n
);

WITH
contenders AS (
    FROM ready
    WHERE getvariable('last') IS NULL
        OR score > getvariable('last').score
        OR (score = getvariable('last').score AND url <= getvariable('last').url)
),
chosen AS (
    SELECT url, counted_as
    FROM best_of('contenders', $top_n)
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
