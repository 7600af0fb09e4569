-- For each searchable document, the texts most often used to link to it, and by how many other pages.
WITH counted AS (
    SELECT to_url AS url, left(anchor, 200) AS text, count(DISTINCT from_url) AS pages
    FROM resolved_links
    WHERE anchor <> '' AND from_url <> to_url AND to_url IN (SELECT url FROM searchable)
    GROUP BY ALL
),
best AS (SELECT url, min_by((text, pages), (-pages, text), $per_document) AS anchors FROM counted GROUP BY url)
SELECT url, map_from_entries(anchors) AS anchors, list_sum([strlen(a[1]) FOR a IN anchors])::BIGINT AS size
FROM best
ORDER BY url;
