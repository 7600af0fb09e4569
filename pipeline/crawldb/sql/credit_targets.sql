-- Passes score, depth and seedhood along `outlinks`, to `targets`. Those that are pages already are `known`.

-- Sums are exact, so that the order of the rows cannot change a score, and with it what is fetched first.
CREATE TEMP MACRO exact(share) AS least(greatest(if(isnan(share), 0, share), -1e12), 1e12)::DECIMAL(38, 18);

CREATE TEMP TABLE targets AS
SELECT
    o.url,
    sum(exact(if(o.refusal IS NULL, coalesce(s.share, 0), 0)))::DOUBLE AS score,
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

CREATE TEMP TABLE new_links AS SELECT *, host_of(url) AS host FROM outlinks ANTI JOIN known USING (url);

-- Where a seed has moved for good, the crawl's scope goes with it.
CREATE TEMP TABLE seeds AS SELECT url FROM targets WHERE is_seed AND url ~ 'https?://.*';
