-- New versions replace old ones. Where a page seems lost, its old ones are held for settle.sql to judge.

CREATE TEMP TABLE losses AS
WITH
before AS (
    SELECT url, md5, text_hash FROM current_versions WHERE url IN (SELECT url FROM results) AND is_searchable
),
-- Texts that several pages of a host have turned into, such as a login form. Small rounds show this a page at a time.
sinks AS (
    SELECT host, new_hash AS text_hash
    FROM (
        SELECT n.host, n.text_hash AS new_hash, b.text_hash AS old_hash, n.md5 AS new_md5, b.md5 AS old_md5, n.is_notice
        FROM parsed n JOIN before b USING (url)
        UNION ALL
        SELECT n.host, n.text_hash, old.text_hash, n.md5, old.md5, true
        FROM versions old JOIN versions n USING (url)
        WHERE old.held_for = 'collapsed' AND n.held_since IS NULL
    )
    WHERE new_hash <> old_hash
    GROUP BY ALL
    -- Pages that differed only in quoting their own paths may just have been edited alike, so it takes more to tell.
    HAVING count(DISTINCT old_hash) > 1
        OR (count(DISTINCT old_md5) > 1 AND (bool_or(is_notice) OR count(DISTINCT new_md5) = 1))
)
SELECT
    r.url, r.fetched_at,
    CASE
        WHEN r.outcome IN ('fetch_gone', 'fetch_redir_perm') THEN 'gone'
        WHEN n.status IN ('failed', 'too_large') THEN 'unreadable'
        WHEN NOT n.is_searchable THEN 'gone'
        WHEN n.text_hash <> b.text_hash AND (n.host, n.text_hash) IN (FROM sinks) THEN 'collapsed'
    END AS cause
FROM results r
JOIN before b USING (url)
LEFT JOIN parsed n ON n.entry = r.entry AND n.sub_entry = 0
WHERE cause IS NOT NULL;

-- A page that is back as it should be needs its held copy no longer.
CREATE TEMP TABLE recovered AS SELECT url FROM results ANTI JOIN losses USING (url) WHERE outcome = 'fetch_success';

CREATE TEMP TABLE unchanged AS
FROM versions WHERE held_since IS NULL AND url IN (SELECT url FROM parsed WHERE status = 'unchanged');

UPDATE versions SET held_since = l.fetched_at, held_for = l.cause
FROM losses l
WHERE l.url = versions.page_url AND l.url NOT IN (SELECT page_url FROM versions WHERE held_since IS NOT NULL);

CREATE TEMP TABLE outdated AS
SELECT rowid AS row, url
FROM versions
WHERE if(
    held_since IS NULL,
    page_url IN (SELECT url FROM results WHERE outcome IN ('fetch_success', 'fetch_gone', 'fetch_redir_perm')),
    page_url IN (FROM recovered)
);

DELETE FROM versions WHERE rowid IN (SELECT row FROM outdated);
DELETE FROM links WHERE from_url IN (SELECT url FROM outdated EXCEPT SELECT url FROM parsed);

INSERT INTO versions FROM unchanged;
INSERT INTO versions BY NAME
SELECT * EXCLUDE (is_thin, is_notice), $segment AS segment FROM parsed ANTI JOIN unchanged USING (url);
