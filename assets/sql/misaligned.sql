-- For each pair of sequences that should have the same keys, how many keys are missing, extra or repeated in one.
WITH sides (pair, entry, sub_entry, side) AS (
    SELECT 'fetcher_output and fetcher', entry, 0, 1 FROM fetcher_output
    UNION ALL SELECT 'fetcher_output and fetcher', entry, 0, 2 FROM fetcher
    UNION ALL SELECT 'fetcher_output and content', entry, 0, 1 FROM fetcher_output WHERE status = 'fetch_success'
    UNION ALL SELECT 'fetcher_output and content', entry, 0, 2 FROM content
    UNION ALL SELECT 'content and parse_data', entry, 0, 1 FROM content
    UNION ALL SELECT 'content and parse_data', entry, 0, 2 FROM parse_data WHERE sub_entry = 0
    UNION ALL SELECT 'parse_data and parse_text', entry, sub_entry, 1 FROM parse_data
    UNION ALL SELECT 'parse_data and parse_text', entry, sub_entry, 2 FROM parse_text
),
unmatched AS (SELECT pair, entry FROM sides GROUP BY pair, entry, sub_entry HAVING count(*) <> 2 OR sum(side) <> 3)
SELECT pair AS sequences, count(*) AS unmatched, min(entry) AS first_entry FROM unmatched GROUP BY ALL ORDER BY ALL;
