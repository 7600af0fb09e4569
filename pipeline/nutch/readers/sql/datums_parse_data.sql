-- What Nutch's crawl_parse passes to updatedb: each document's signature, and each URL that was linked.
WITH datums AS (
    SELECT url, 'signature' AS status, md5 FROM parse_data
    UNION ALL
    SELECT DISTINCT link.url, 'linked', NULL FROM (SELECT unnest(outlinks) AS link FROM parse_data) WHERE link.refusal IS NULL
)
SELECT url, crawl_datum(status, NULL::TIMESTAMPTZ, NULL, md5, no_metadata())
FROM datums
WHERE $url::VARCHAR IS NULL OR url = $url
ORDER BY status DESC;
