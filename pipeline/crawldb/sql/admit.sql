-- Sorts `candidates` into `pages` and `refused`. One that is a page already stays, and is barred or let in again.

-- Scope does not tell http from https, nor a host from its www twin.
CREATE TEMP MACRO place(url) AS regexp_replace(url, '^https?://(www\.)?', '//');
CREATE TEMP MACRO site(url) AS regexp_extract(place(url), '^[^/]*//[^/]*');

CREATE TEMP TABLE judged AS
WITH
seeded AS (
    SELECT DISTINCT site(folder) AS site, place(folder) AS folder
    FROM scopes
    WHERE without_www(host) IN (SELECT without_www(host) FROM candidates)
),
placed AS (SELECT *, site(url) AS site, place(url) AS place, url ^@ 'file:' AS is_file FROM candidates),
hosts_in_domain AS (
    SELECT host
    FROM (SELECT DISTINCT host, string_split(host, '.') AS labels FROM candidates WHERE $scope = 'domain'),
        unnest(range(1, len(labels) + 1)) AS starts (start)
    WHERE array_to_string(labels[start:], '.') IN (SELECT domain FROM scopes)
),
in_scope AS (
    SELECT c.url
    FROM placed c
    SEMI JOIN seeded s ON s.site = c.site AND if(s.folder LIKE '%/', c.place ^@ s.folder, c.place = s.folder)
    UNION ALL
    SELECT url
    FROM placed
    WHERE NOT is_file AND (
        (($scope <> 'path' OR kind = 'sitemap') AND site IN (SELECT site FROM seeded))
        OR (url ~ '(https?|ftp)://.*' AND ($scope = 'all' OR host IN (FROM hosts_in_domain)))
    )
)
SELECT
    *,
    CASE
        WHEN refusal IN $final THEN refusal
        WHEN url NOT IN (FROM in_scope) THEN $out_of_scope
        WHEN refusal IS NOT NULL THEN refusal
        WHEN depth > $max_depth THEN $too_deep
        WHEN repeats > $max_repeats THEN 'trap: a chain of pages that bring nothing new (crawl.trap.chain)'
        WHEN copies > $trap_copies THEN 'trap: linked only from copies of one page (crawl.trap.copies)'
    END AS reason
FROM candidates;

UPDATE pages SET barred = j.reason
FROM judged j
WHERE j.from_url IS NULL AND j.url = pages.url AND j.reason IS DISTINCT FROM pages.barred;

DELETE FROM judged WHERE from_url IS NULL OR (refusal IN $final AND url IN (SELECT url FROM refused));
DELETE FROM refused WHERE url IN (SELECT url FROM judged);

INSERT INTO refused BY NAME
SELECT url, host, kind, reason, from_url, score, depth, repeats, copies FROM judged WHERE reason IS NOT NULL;

INSERT INTO pages BY NAME
SELECT
    url, host, kind, score, depth, repeats, is_seed, $now AS next_fetch_at,
    -- Sitemaps and feeds announce new pages, so they are read daily.
    if(kind = 'sitemap', least($interval, $day), $interval) AS fetch_interval
FROM judged
WHERE reason IS NULL;
