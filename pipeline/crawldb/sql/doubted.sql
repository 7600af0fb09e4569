-- The URLs whose admission may now be judged otherwise.
CREATE TEMP TABLE doubted AS
SELECT
    r.url, r.host, r.kind, r.from_url, r.score, least(r.depth, p.depth + 1) AS depth, r.repeats, r.copies,
    false AS is_seed
FROM refused r
LEFT JOIN pages p ON p.url = r.from_url
WHERE r.reason NOT IN $final
UNION ALL
SELECT url, host, kind, NULL, score, depth, repeats, 0, is_seed
FROM pages
WHERE $all_pages OR barred IS NOT NULL;

SELECT url FROM doubted;
