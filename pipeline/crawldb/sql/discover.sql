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

CREATE TEMP TABLE candidates AS
WITH
fresh AS (SELECT *, host_of(url) AS host FROM outlinks ANTI JOIN known USING (url)),
neighbours AS (SELECT host, md5, gist_hash FROM versions WHERE gist_hash IN (SELECT gist_hash FROM parsed)),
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
        coalesce(greatest(same.pages, alike.pages // 50), 0) AS copies
    FROM sources s
    JOIN results r USING (entry)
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
CREATE TEMP TABLE seeds AS SELECT url, host_of(url) AS host FROM targets WHERE is_seed AND url ~ 'https?://.*';
