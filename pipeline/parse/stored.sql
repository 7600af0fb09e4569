-- The first of the guesses that the crawl holds a copy of, or the page that it redirects to.
WITH RECURSIVE hops AS (
    SELECT url, rank, 0 AS hop FROM unnest($guesses) WITH ORDINALITY AS guesses (url, rank)
    UNION ALL
    SELECT p.redirect_to, h.rank, h.hop + 1 FROM hops h JOIN pages p USING (url) WHERE h.hop < 10
)
SELECT url FROM hops SEMI JOIN current_versions USING (url) ORDER BY hop, rank LIMIT 1
