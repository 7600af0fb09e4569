-- Marks the pages whose redirects lead back to themselves, and clears the mark where a loop has opened.
CREATE TEMP TABLE loops AS
WITH RECURSIVE hops AS (
    SELECT url AS start, is_first, redirect_to AS next, [url] AS visited FROM results WHERE redirect_to IS NOT NULL
    UNION ALL
    SELECT h.start, h.is_first, p.redirect_to, list_append(h.visited, p.url)
    FROM hops h
    JOIN pages p ON p.url = h.next
    WHERE p.redirect_to IS NOT NULL AND NOT list_contains(h.visited, p.url) AND len(h.visited) < 25  -- Browsers stop at 20.
)
SELECT visited, if(is_first, visited[2], NULL) AS entrance FROM hops WHERE next = start;

UPDATE pages SET reason = NULL
WHERE reason = 'redirects in a loop' AND redirect_to IN (SELECT url FROM results WHERE redirect_to IS NULL);

-- A later hop may have set the cookie that the first page wanted, so that page is asked once more, by this same crawl.
UPDATE pages SET
    reason = 'redirects in a loop',
    next_fetch_at = if(status = 'db_redir_temp' AND url IN (SELECT entrance FROM loops), to_timestamp(0), next_fetch_at)
WHERE url IN (SELECT unnest(visited) FROM loops);
