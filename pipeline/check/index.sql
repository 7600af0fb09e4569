SELECT
    count(i.url) AS documents,
    count(*) FILTER (i.url IS NULL AND s.segment IN (SELECT unnest($on_disk::VARCHAR[]))) AS missing,
    count(*) FILTER (s.url IS NULL) AS outdated
FROM searchable s
FULL JOIN indexed i ON i.url = s.url AND i.revision = s.revision;
