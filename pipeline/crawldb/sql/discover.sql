-- Known targets gain score and perhaps a shorter path; unknown ones become `candidates` for admit.sql.

-- Sums are exact, so that the order of the rows cannot change a score, and with it what is fetched first.
CREATE TEMP TABLE targets AS
SELECT
    o.url,
    sum(if(o.refusal IS NULL, coalesce(s.share, 0), 0)::DECIMAL(38, 18))::DOUBLE AS score,
    min(o.depth) AS depth,
    bool_or(o.is_moved_seed AND o.refusal IS NULL) AS is_seed
FROM outlinks o
JOIN results r USING (entry)
LEFT JOIN shares s ON s.url = r.url
GROUP BY ALL;

-- What was taken for a sitemap, proved to be none, and is now linked as a page, starts afresh as one.
DELETE FROM pages
WHERE kind = 'sitemap' AND url IN (
    SELECT url FROM versions WHERE status = 'failed' INTERSECT SELECT url FROM outlinks WHERE kind = 'page'
);

CREATE TEMP TABLE known AS
SELECT t.*, t.depth < p.depth AND p.fetched_at IS NOT NULL AS is_nearer FROM targets t JOIN pages p USING (url);

UPDATE pages SET score = pages.score + k.score, depth = least(pages.depth, k.depth), is_seed = pages.is_seed OR k.is_seed
FROM known k
WHERE k.url = pages.url;

UPDATE state SET has_widened = true
WHERE EXISTS (FROM known WHERE is_nearer) AND EXISTS (FROM refused WHERE reason = $too_deep);

-- A trap is told from a long list by what it brings. `repeats` grows along a way that yields no new text: by 10 where
-- a page leads only to more of its own numbered kind, and by 1 where it has other links too. New text clears it.
CREATE TEMP MACRO shape(url) AS regexp_replace(url, '[[:alnum:]-]*\d[[:alnum:]-]*', '#', 'g');

-- Filters, sort orders and session ids give one page endless URLs. Its bytes differ, but not its words or the paths that
-- it links. These are costly to compare, so only pages that link a new query, or a longer form of their own URL, are.
UPDATE versions SET words_hash = w.words_hash
FROM (
    WITH suspects AS (
        SELECT entry, r.url, string_agg(split_part(o.url, '?', 1), ' ') AS paths
        FROM outlinks o
        JOIN results r USING (entry)
        WHERE o.refusal IS NULL AND NOT o.is_entry AND host_of(o.url) = r.host
        GROUP BY ALL
        HAVING bool_or(('?' IN o.url OR o.url ^@ r.url) AND o.url NOT IN (SELECT url FROM known))
    )
    SELECT s.url, md5_number_lower(list_sort(list_distinct(
        regexp_extract_all(lower(concat_ws(' ', d.title, t.text, s.paths)), '[\pL\pM]+|\d[\d/._-]*')
    ))::VARCHAR) AS words_hash
    FROM suspects s
    JOIN parse_text t ON t.entry = s.entry AND t.sub_entry = 0
    JOIN parse_data d ON d.entry = s.entry AND d.sub_entry = 0
) w
WHERE w.url = versions.url AND versions.held_since IS NULL;

CREATE TEMP TABLE candidates AS
WITH
fresh AS (SELECT *, host_of(url) AS host FROM outlinks ANTI JOIN known USING (url)),
neighbours AS (SELECT host, md5, gist_hash FROM versions WHERE gist_hash IN (SELECT gist_hash FROM parsed)),
lookalikes AS (SELECT url, count(*) OVER (PARTITION BY words_hash) AS pages FROM versions WHERE words_hash IS NOT NULL),
sources AS (
    SELECT f.entry, bool_and(shape(f.url) = shape(r.url) OR f.host <> r.host OR f.refusal IS NOT NULL) AS is_barren
    FROM fresh f
    JOIN results r USING (entry)
    GROUP BY ALL
),
steps AS (
    SELECT
        r.entry, r.url, r.repeats, r.kind,
        CASE
            WHEN alike.pages > 1 THEN if(s.is_barren, 10, 1)
            WHEN s.is_barren AND n.is_thin THEN 1
        END AS step,
        coalesce(greatest(same.pages, l.pages, alike.pages // 50), 0) AS copies
    FROM sources s
    JOIN results r USING (entry)
    LEFT JOIN lookalikes l ON l.url = r.url
    LEFT JOIN parsed n ON n.entry = r.entry AND n.sub_entry = 0
    LEFT JOIN (SELECT host, md5, count(*) AS pages FROM neighbours GROUP BY ALL) same
        ON (same.host, same.md5) = (n.host, n.md5)
    LEFT JOIN (SELECT host, gist_hash, count(*) AS pages FROM neighbours GROUP BY ALL) alike
        ON (alike.host, alike.gist_hash) = (n.host, n.gist_hash)
),
ways AS (
    SELECT
        f.url,
        any_value(f.host) AS host,
        min(f.kind) AS kind,
        if(bool_or(f.refusal IS NULL), NULL, min(f.refusal)) AS refusal,
        min_by(s.url, (f.depth, s.url)) AS from_url,
        min(
            CASE
                WHEN f.is_redirect OR (f.kind = 'sitemap' AND s.kind = 'sitemap') THEN s.repeats + 10
                WHEN f.is_entry THEN 0
                ELSE coalesce(s.repeats + s.step, 0)
            END
        ) AS repeats,
        min(if(f.is_entry, 0, s.copies)) AS copies
    FROM fresh f
    JOIN steps s USING (entry)
    GROUP BY ALL
)
FROM ways JOIN targets USING (url);

-- Where a seed has moved for good, the crawl's scope goes with it.
CREATE TEMP TABLE seeds AS SELECT url FROM targets WHERE is_seed AND url ~ 'https?://.*';
