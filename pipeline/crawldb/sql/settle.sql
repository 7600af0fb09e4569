-- Drops the held copies whose loss is beyond doubt.
CREATE OR REPLACE TEMP TABLE released AS
WITH
-- Where redirects lead. A crowd of them ends at one path or one text, as at /login?next=...
landings AS (
    SELECT
        p.url AS origin, p.outcome, v.url,
        count(*) OVER (PARTITION BY split_part(p.redirect_to, '?', 1)) > 1
            OR count(*) OVER (PARTITION BY v.text_hash) > 1 AS is_crowded,
        count(*) OVER (PARTITION BY p.redirect_to) = 1 AS is_own
    FROM pages p
    LEFT JOIN versions v ON v.url = p.redirect_to AND v.is_searchable AND v.held_since IS NULL
    WHERE p.redirect_to IS NOT NULL AND p.url IN (SELECT url FROM versions)
),
moved AS (SELECT origin FROM landings WHERE outcome = 'fetch_redir_perm' AND url IS NOT NULL AND NOT is_crowded),
kept AS (
    SELECT
        v.url, v.held_since, v.held_for, p.fetched_at, p.outcome,
        -- A page that is still to be checked may yet go the same way.
        v.held_since IS NOT NULL OR (p.next_fetch_at <= $now AND p.barred IS NULL) AS is_at_risk,
        p.outcome IN ('fetch_success', 'fetch_notmodified') AND p.fetched_at > $now - INTERVAL 1 DAY
            AND v.url NOT IN (SELECT url FROM landings WHERE url IS NOT NULL AND is_crowded AND is_own) AS is_seen,
        string_split(split_part(v.url, '?', 1), '/') AS names
    FROM current_versions v
    JOIN pages p USING (url)
    WHERE v.is_searchable AND v.host IN (SELECT host FROM versions WHERE held_since IS NOT NULL)
),
-- Each page once for its site and once for each folder above it.
placed AS (
    SELECT url, is_at_risk, is_seen, array_to_string(names[:level], '/') || '/' AS folder, level = 3 AS is_site
    FROM kept, unnest(range(3, len(names))) AS levels (level)
),
doubtful AS (
    SELECT
        folder,
        count(*) FILTER (is_at_risk) AS at_risk,
        count(*) FILTER (is_seen AND NOT is_at_risk) AS fine
    FROM (SELECT * EXCLUDE (is_site), is_site OR folder IN (SELECT folder FROM scopes) AS is_top FROM placed)
    GROUP BY folder, is_top
    -- People delete small sub-folders every day, but seldom most of a site or of a seeded folder.
    HAVING at_risk > fine AND at_risk >= CASE WHEN NOT is_top THEN 50 WHEN fine > 0 THEN 5 ELSE 2 END
)
SELECT url
FROM kept
WHERE held_since IS NOT NULL AND (
    $confirmed OR url IN (FROM moved) OR (
        outcome NOT IN ('fetch_retry', 'fetch_denied', 'fetch_redir_temp') AND (
            fetched_at > held_since + to_seconds($confirm_days * 86400)
            OR (held_for <> 'unreadable' AND url NOT IN (SELECT url FROM placed SEMI JOIN doubtful USING (folder)))
        )
    )
);

DELETE FROM links WHERE from_url IN (
    SELECT url FROM versions WHERE page_url IN (FROM released) GROUP BY url HAVING bool_and(held_since IS NOT NULL)
);
DELETE FROM versions WHERE held_since IS NOT NULL AND page_url IN (FROM released);
