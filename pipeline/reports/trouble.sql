WITH
documents AS (FROM current_versions),
faulty AS (
    FROM pages
    WHERE NOT contains(reason, $meta_refresh)  -- It is a redirect like any other.
        -- A file that its folder no longer lists was deleted or renamed, as files are.
        AND NOT (
            url ^@ 'file:' AND outcome = 'fetch_gone' AND NOT is_seed
            AND url NOT IN (SELECT to_url FROM links WHERE to_url ^@ 'file:')
        )
),
of_pages AS (
    SELECT host, reason, url FROM faulty WHERE NOT is_seed
    UNION ALL
    SELECT host, reason, url FROM documents WHERE NOT contains(reason, $meta_refresh) AND url <> page_url
    UNION ALL
    SELECT
        host,
        barred || if(url IN (SELECT page_url FROM searchable), '; still searchable (cobnut forget erases it)', ''),
        url
    FROM pages
    WHERE barred IS NOT NULL
),
of_sites AS (
    SELECT host, reason, url FROM faulty WHERE is_seed
    UNION ALL
    SELECT host, reason, url FROM refused WHERE reason ^@ 'trap'
    UNION ALL
    SELECT p.host, 'a seed redirects out of scope; give its target as a seed', r.url
    FROM pages p JOIN refused r ON r.url = p.redirect_to
    WHERE p.depth = 0 AND r.reason = $out_of_scope
    UNION ALL
    SELECT host, 'waiting: ' || h.reason, url
    FROM pages JOIN hosts h USING (host)
    WHERE greatest(paused_until, given_up_until) > $now AND h.reason IS NOT NULL AND next_fetch_at <= $now
    UNION ALL
    SELECT host, 'a temporary redirect, perhaps to a login page; old copy kept', url
    FROM pages
    WHERE status = 'db_redir_temp' AND url IN (SELECT url FROM documents WHERE is_searchable AND held_since IS NULL)
    UNION ALL
    SELECT host, 'empty without JavaScript, which Cobnut does not run', url FROM documents WHERE needs_javascript
    UNION ALL
    SELECT
        host,
        CASE held_for
            WHEN 'gone' THEN 'many pages vanished at once'
            WHEN 'collapsed' THEN 'many pages turned into one, such as a login page'
            ELSE 'the new version is unreadable'
        END || '; old copies kept (crawl --confirm-gone drops them)',
        url
    FROM documents
    WHERE held_since IS NOT NULL AND url = page_url
    UNION ALL
    SELECT host, 'searchable, but its segment was deleted (crawl --refresh stores it again)', url
    FROM documents
    WHERE is_searchable AND segment NOT IN (SELECT unnest($on_disk::VARCHAR[]))
)
SELECT host, reason, count(*) AS urls, min(url) AS example
FROM (SELECT *, 1 AS rank FROM of_sites UNION ALL SELECT *, 2 FROM of_pages)
GROUP BY ALL
ORDER BY min(rank), urls DESC, host, reason
LIMIT 1000;
