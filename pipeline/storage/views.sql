-- Made anew for each connection, so they are no part of the stored format.

CREATE TEMP MACRO host_of(url) AS regexp_extract(url, '^[a-z][a-z0-9+.-]*://(\[[^\]]*\]|[^/:?]*)', 1);
CREATE TEMP MACRO without_www(host) AS if(host ^@ 'www.', substr(host, 5), host);

-- One row for each document: the held copy while its page's loss is in doubt, and otherwise the newest.
CREATE TEMP VIEW current_versions AS
FROM versions
WHERE held_since IS NOT NULL OR page_url NOT IN (SELECT page_url FROM versions WHERE held_since IS NOT NULL);

-- What the index should hold.
CREATE TEMP VIEW searchable AS
SELECT
    v.url, v.page_url, v.host, v.segment, v.entry, v.sub_entry, v.md5, v.revision, v.content_type, v.fetched_at,
    p.score, p.depth
FROM current_versions v
JOIN pages p ON p.url = v.page_url
WHERE v.is_searchable AND v.duplicate_of IS NULL;

-- Links as ranking sees them: one to a redirect or a duplicate counts for the page that stands in its place.
CREATE TEMP VIEW resolved_links AS
WITH RECURSIVE moves AS (
    SELECT url, redirect_to AS target FROM pages ANTI JOIN current_versions USING (url) WHERE redirect_to IS NOT NULL
    UNION ALL
    SELECT url, duplicate_of FROM current_versions WHERE duplicate_of IS NOT NULL
),
chains AS (
    SELECT url, target, 1 AS hops FROM moves
    UNION ALL
    SELECT c.url, m.target, c.hops + 1 FROM chains c JOIN moves m ON m.url = c.target WHERE c.hops < 10
),
ends AS (SELECT url, max_by(target, hops) AS target FROM chains GROUP BY url)
SELECT l.from_url, coalesce(e.target, l.to_url) AS to_url, l.anchor
FROM links l
LEFT JOIN ends e ON e.url = l.to_url;
