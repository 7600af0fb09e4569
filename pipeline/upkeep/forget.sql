DELETE FROM links
WHERE from_url ~ $pattern OR to_url ~ $pattern OR from_url IN (SELECT url FROM versions WHERE page_url ~ $pattern);

DELETE FROM versions WHERE page_url ~ $pattern;
DELETE FROM refused WHERE url ~ $pattern OR from_url ~ $pattern;

CREATE TEMP TABLE forgotten AS SELECT url, host FROM pages WHERE url ~ $pattern;
DELETE FROM pages WHERE url IN (SELECT url FROM forgotten);

-- A folder stays in scope for as long as a page lies in it.
DELETE FROM scopes
WHERE host IN (SELECT host FROM forgotten)
    AND NOT EXISTS (FROM pages p WHERE p.host = scopes.host AND p.url ^@ scopes.folder);

-- A host that has asked for a pause is remembered, so that forgetting it is no way to be impolite.
CREATE TEMP TABLE forgotten_hosts AS
SELECT host FROM forgotten EXCEPT SELECT host FROM pages EXCEPT SELECT host FROM hosts WHERE paused_until > now();
DELETE FROM hosts WHERE host IN (FROM forgotten_hosts);

SELECT count(*) FROM forgotten;
