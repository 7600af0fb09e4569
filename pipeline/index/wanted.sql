-- What the index should hold. The order becomes the searcher's, which breaks ties by it.
SELECT url, revision, page_url, segment, entry, sub_entry, score, depth
FROM searchable
ORDER BY url;
