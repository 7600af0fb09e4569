-- Drops the held copies whose loss is beyond doubt. losses.py has the thresholds.
CREATE OR REPLACE TEMP TABLE released AS
WITH
present AS (SELECT url, md5, text_hash FROM current_versions WHERE is_searchable AND held_since IS NULL),
-- Pages that live on elsewhere: their bytes do, or they redirect to a page of their own and not to /login?next=...
moved AS (
    SELECT url FROM versions WHERE held_for = 'gone' AND sub_entry = 0 AND md5 IN (SELECT md5 FROM present)
    UNION ALL
    SELECT p.url
    FROM pages p
    LEFT JOIN present target ON target.url = p.redirect_to
    WHERE p.outcome = 'fetch_redir_perm' AND p.url IN (SELECT url FROM versions)
    QUALIFY target.url IS NOT NULL
        AND count(*) OVER (PARTITION BY split_part(p.redirect_to, '?', 1)) = 1
        AND count(*) OVER (PARTITION BY target.text_hash) = 1
),
-- The other pages of each host that has lost some, with what they say of its health.
kept AS (
    SELECT
        v.url, v.held_since, p.fetched_at, p.outcome,
        -- A login may guard only a part of a site, and is no evidence that the pages behind it are gone.
        v.held_for = 'unreadable'
            OR (v.held_for = 'collapsed' AND count(*) OVER (PARTITION BY v.host, v.held_for) >= $several)
            AS needs_confirming,
        -- A page that is still to be checked may yet go the same way.
        v.held_since IS NOT NULL OR (p.next_fetch_at <= $now AND p.barred IS NULL) AS is_at_risk,
        -- Pages that came with the loss, such as a login form's or a parked domain's, do not show that all is well.
        p.outcome IN ('fetch_success', 'fetch_notmodified') AND p.fetched_at > $now - INTERVAL 1 DAY
            AND p.added_at < min(v.held_since) OVER (PARTITION BY v.host) AS is_seen,
        string_split(split_part(v.url, '?', 1), '/') AS names
    FROM current_versions v
    JOIN pages p USING (url)
    WHERE v.is_searchable AND v.host IN (SELECT host FROM versions WHERE held_since IS NOT NULL)
        AND v.url NOT IN (FROM moved)
),
-- Each page once for its site and once for each folder above it. A URL's third name is its host.
placed AS (
    SELECT url, is_at_risk, is_seen, array_to_string(names[:level], '/') || '/' AS folder, level = 3 AS is_site
    FROM kept, unnest(range(3, len(names))) AS levels (level)
),
-- Sites and folders that look broken.
doubtful AS (
    SELECT
        folder,
        count(*) FILTER (is_at_risk) AS at_risk,
        count(*) FILTER (is_seen AND NOT is_at_risk) AS fine
    FROM (SELECT * EXCLUDE (is_site), is_site OR folder IN (SELECT folder FROM scopes) AS is_top FROM placed)
    GROUP BY folder, is_top
    -- People delete small sub-folders every day, but seldom most of a site or of a seeded folder.
    HAVING at_risk > fine AND at_risk >= CASE WHEN NOT is_top THEN $many WHEN fine > 0 THEN $several ELSE $few END
)
FROM moved
UNION ALL
SELECT url
FROM kept
WHERE held_since IS NOT NULL AND (
    $confirmed OR (
        -- The server gave a clear answer, and either has given it for days or is otherwise well.
        outcome NOT IN ('fetch_retry', 'fetch_denied', 'fetch_redir_temp') AND (
            fetched_at > held_since + $confirm_after
            OR (NOT needs_confirming AND url NOT IN (SELECT url FROM placed SEMI JOIN doubtful USING (folder)))
        )
    )
);

DELETE FROM links WHERE from_url IN (
    SELECT url FROM versions WHERE page_url IN (FROM released) GROUP BY url HAVING bool_and(held_since IS NOT NULL)
);
DELETE FROM versions WHERE held_since IS NOT NULL AND page_url IN (FROM released);
