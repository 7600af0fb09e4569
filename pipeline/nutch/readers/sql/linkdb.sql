-- readlinkdb's listings.

CREATE TEMP MACRO inlink(from_url, anchor) AS
    'fromUrl: ' || printable(from_url) || ' anchor: ' || printable(anchor) || ' metadata: ';

CREATE TEMP MACRO inlinks_of(wanted) AS TABLE
WITH found AS (SELECT DISTINCT from_url, anchor FROM links WHERE to_url = wanted)
SELECT inlink(from_url, anchor) || e'\n' AS text FROM (FROM found ORDER BY ALL)
UNION ALL
SELECT e' - no link information.\n' WHERE NOT EXISTS (FROM found);

CREATE TEMP MACRO links_by_target(pattern) AS TABLE
SELECT grouped(to_url, printable(to_url) || e'\tInlinks:', ' ' || inlink(from_url, anchor)) AS text
FROM (SELECT DISTINCT to_url, from_url, anchor FROM links WHERE regexp_full_match(to_url, pattern) ORDER BY ALL);
