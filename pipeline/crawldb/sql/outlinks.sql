-- Each fetched page's distinct targets, its archive members' included.
CREATE TEMP TABLE outlinks AS
WITH
found AS (
    SELECT entry, 0 AS sub_entry, unnest(outlinks, recursive := true) FROM results
    UNION ALL
    SELECT entry, sub_entry, unnest(outlinks, recursive := true) FROM parse_data
),
targets AS (
    SELECT
        entry, url,
        if(bool_or(refusal IS NULL), NULL, min(refusal)) AS refusal,
        bool_or(kind = 'redirect' AND sub_entry = 0) AS is_redirect,
        bool_and(kind = 'sitemap') AS is_sitemap,
        bool_or(kind = 'entry' AND sub_entry = 0) AS is_entry
    FROM found
    GROUP BY ALL
)
SELECT
    t.entry, t.url, t.is_redirect, t.is_entry,
    if(t.is_sitemap OR (t.is_redirect AND r.kind = 'sitemap'), 'sitemap', 'page') AS kind,
    r.depth + (NOT t.is_redirect)::INTEGER AS depth,
    t.is_redirect AND r.is_seed AND r.outcome = 'fetch_redir_perm' AS is_moved_seed,
    CASE
        WHEN t.url ^@ 'file:' AND NOT (t.is_entry AND r.url ^@ 'file:') THEN $file_link
        WHEN t.is_sitemap OR (t.is_redirect AND r.depth = 0) THEN nullif(t.refusal, $not_included)
        ELSE t.refusal
    END AS refusal
FROM targets t
JOIN results r USING (entry);

CREATE TEMP TABLE outlink_counts AS
SELECT entry, count(*)::INTEGER AS outlinks FROM outlinks WHERE refusal IS NULL AND kind = 'page' GROUP BY ALL;

-- Only a page's first version passes score on, or scores would swell with every re-crawl.
SELECT url, score, depth, c.outlinks FROM results JOIN outlink_counts c USING (entry) WHERE is_first;
