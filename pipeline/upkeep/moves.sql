-- The entries to keep, with their new numbers. An archive's old entry may live on only for its unchanged members' text.
WITH
live AS (SELECT segment, entry, bool_or(sub_entry = 0) AS has_bytes FROM versions GROUP BY ALL),
chosen AS (
    SELECT name
    FROM segments
    JOIN (SELECT segment AS name, count(*) AS entries FROM live GROUP BY ALL) USING (name)
    WHERE is_updated AND is_linked AND is_indexed
        AND ($sparse_before::TIMESTAMPTZ IS NULL OR (generated_at < $sparse_before AND entries < urls / 2))
)
SELECT *, row_number() OVER (ORDER BY segment, entry) - 1 AS new_entry
FROM live
WHERE segment IN (FROM chosen)
ORDER BY new_entry;
