-- For each page that has `new_links`, the signs that it is part of a trap. admit.sql draws the line.

-- Filters, sort orders and session ids give one page endless URLs. Its bytes differ, but not its words or the paths that
-- it links. These are costly to compare, so only pages that link a new query, or a longer form of their own URL, are.
UPDATE versions SET words_hash = w.words_hash
FROM (
    WITH suspects AS (
        SELECT entry, r.url, string_agg(split_part(o.url, '?', 1), ' ') AS paths
        FROM outlinks o
        JOIN results r USING (entry)
        WHERE entry IN (
            SELECT entry
            FROM new_links n
            JOIN results r USING (entry)
            WHERE n.refusal IS NULL AND NOT n.is_entry AND n.host = r.host AND ('?' IN n.url OR n.url ^@ r.url)
        ) AND o.refusal IS NULL AND NOT o.is_entry AND host_of(o.url) = r.host
        GROUP BY ALL
    )
    SELECT s.url, md5_number_lower(list_sort(list_distinct(
        regexp_extract_all(lower(concat_ws(' ', d.title, t.text, s.paths)), '[\pL\pM]+|\d[\d/._-]*')
    ))::VARCHAR) AS words_hash
    FROM suspects s
    JOIN parse_text t ON t.entry = s.entry AND t.sub_entry = 0
    JOIN parse_data d ON d.entry = s.entry AND d.sub_entry = 0
) w
WHERE w.url = versions.url AND versions.held_since IS NULL;

-- A URL with its numbered parts blanked, so that /2024/05?page=2 and /2024/06?page=3 are of one shape.
CREATE TEMP MACRO shape(url) AS regexp_replace(url, '[[:alnum:]-]*\d[[:alnum:]-]*', '#', 'g');

CREATE TEMP TABLE trap_signs AS
WITH
-- A barren page leads only to more of its own shape.
sources AS (
    SELECT n.entry, bool_and(n.host <> r.host OR n.refusal IS NOT NULL OR shape(n.url) = shape(r.url)) AS is_barren
    FROM new_links n
    JOIN results r USING (entry)
    GROUP BY ALL
),
neighbours AS (SELECT host, md5, gist_hash FROM versions WHERE gist_hash IN (SELECT gist_hash FROM parsed)),
same_bytes AS (SELECT host, md5, count(*) AS pages FROM neighbours GROUP BY ALL),
same_gist AS (SELECT host, gist_hash, count(*) AS pages FROM neighbours GROUP BY ALL),
same_words AS (SELECT url, count(*) OVER (PARTITION BY words_hash) AS pages FROM versions WHERE words_hash IS NOT NULL)
SELECT
    r.entry, r.url, r.repeats, r.kind,
    -- A trap is told from a long list by what it brings. Without new text, a page adds a step to the `repeats` of the
    -- way through it. With new text the step is null, which clears them.
    CASE
        WHEN same_gist.pages > 1 THEN if(s.is_barren, $long_step, 1)
        WHEN s.is_barren AND p.is_thin THEN 1
    END AS step,
    -- Real pages can differ only in their numbers, so it takes 50 of those to count as one copy.
    coalesce(greatest(same_bytes.pages, same_words.pages, same_gist.pages // 50), 0) AS copies
FROM sources s
JOIN results r USING (entry)
LEFT JOIN parsed p ON p.entry = r.entry AND p.sub_entry = 0
LEFT JOIN same_bytes ON (same_bytes.host, same_bytes.md5) = (p.host, p.md5)
LEFT JOIN same_gist ON (same_gist.host, same_gist.gist_hash) = (p.host, p.gist_hash)
LEFT JOIN same_words ON same_words.url = r.url;
