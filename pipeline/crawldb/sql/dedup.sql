-- Lower is better.
CREATE TEMP MACRO rank_by(criterion, url, score, fetched_at) AS CASE criterion
    WHEN 'score' THEN -score
    WHEN 'fetchTime' THEN -epoch(fetched_at)
    WHEN 'httpsOverHttp' THEN (NOT url ^@ 'https:')::INTEGER
    WHEN 'urlLength' THEN length(url)
END;

CREATE TEMP TABLE duplicates AS
WITH
documents AS (
    SELECT
        v.url, v.host, v.canonical,
        first_value(v.url) OVER (
            -- Empty files are no copies of one another: each has only its name to be found by.
            PARTITION BY coalesce(nullif(v.md5, md5('')), v.url), if($group = 'none', '', coalesce(d.domain, v.host))
            ORDER BY v.held_since IS NOT NULL, v.sub_entry > 0, v.canonical IS DISTINCT FROM v.url,
                list_transform($order::VARCHAR[], lambda name: rank_by(name, v.url, p.score, p.fetched_at)), v.url
        ) AS kept
    FROM current_versions v
    JOIN pages p ON p.url = v.page_url
    LEFT JOIN domains d ON d.host = v.host
    WHERE v.is_searchable
),
-- A page yields only to a canonical page that is indexed itself.
claims AS (
    SELECT d.url, d.host, c.kept AS target
    FROM documents d
    JOIN documents c ON c.url = d.canonical
    WHERE d.url = d.kept AND c.kept <> d.url
),
-- A broken template names the home page on every page. Believing it would empty the site.
implausible AS (
    SELECT target
    FROM claims
    JOIN (SELECT host, count(*) AS pages FROM documents GROUP BY ALL) USING (host)
    GROUP BY target, host, pages
    HAVING count(DISTINCT split_part(url, '?', 1)) >= greatest(5, pages / 2)
)
SELECT url, kept AS original FROM documents WHERE url <> kept
UNION ALL
SELECT url, target FROM claims WHERE target NOT IN (SELECT url FROM claims UNION ALL FROM implausible);

UPDATE versions SET duplicate_of = changed.original
FROM (
    SELECT DISTINCT url, original FROM versions LEFT JOIN duplicates USING (url) WHERE duplicate_of IS DISTINCT FROM original
) changed
WHERE changed.url = versions.url;

UPDATE pages SET status = 'db_duplicate'
WHERE status IN ('db_fetched', 'db_notmodified') AND url IN (SELECT url FROM duplicates);

UPDATE pages SET status = if(outcome = 'fetch_notmodified', 'db_notmodified', 'db_fetched')
WHERE status = 'db_duplicate' AND url NOT IN (SELECT url FROM duplicates);

SELECT count(*) FROM duplicates;
