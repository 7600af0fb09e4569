-- Few seeds are given twice, so only those are sorted.
CREATE TEMP TABLE repeated AS SELECT url FROM given GROUP BY url HAVING count(*) > 1;

CREATE TEMP TABLE seeds AS
SELECT * EXCLUDE (filename), host_of(url) AS host
FROM (
    FROM given ANTI JOIN repeated USING (url)
    UNION ALL
    (SELECT DISTINCT ON (url) * FROM given SEMI JOIN repeated USING (url) ORDER BY url, score DESC, "interval")
);

DELETE FROM pages WHERE $known = 'overwrite' AND url IN (SELECT url FROM seeds);
UPDATE pages SET next_fetch_at = $now WHERE $known = 'refetch' AND url IN (SELECT url FROM seeds);
UPDATE pages SET
    score = coalesce(s.score, pages.score),
    fetch_interval = coalesce(s."interval", pages.fetch_interval),
    is_interval_fixed = if(s."interval" IS NULL, pages.is_interval_fixed, s.is_interval_fixed),
    metadata = map_concat(pages.metadata, s.metadata)
FROM seeds s
WHERE $known = 'update' AND s.url = pages.url;

CREATE TEMP TABLE new_seeds AS FROM seeds ANTI JOIN pages USING (url);

UPDATE pages SET is_seed = true, depth = 0, repeats = 0, barred = NULL
WHERE url IN (SELECT url FROM seeds) AND (NOT is_seed OR barred IS NOT NULL);

INSERT INTO pages BY NAME
SELECT
    url, host, $kind AS kind, true AS is_seed, 0 AS depth, $now AS next_fetch_at, is_interval_fixed, metadata,
    coalesce(score, $score) AS score,
    coalesce("interval", $interval) AS fetch_interval
FROM new_seeds;

DELETE FROM refused WHERE url IN (SELECT url FROM new_seeds);
UPDATE state SET url_rules = $url_rules WHERE url_rules IS NULL;

SELECT (SELECT count(*) FROM seeds) AS seeds, (SELECT count(*) FROM new_seeds) AS new;
