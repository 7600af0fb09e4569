-- One row for each unknown target, for admit.sql. It is judged by the best of the ways that lead to it.
CREATE TEMP TABLE candidates AS
WITH ways AS (
    SELECT
        link.url,
        any_value(link.host) AS host,
        min(link.kind) AS kind,
        if(bool_or(link.refusal IS NULL), NULL, min(link.refusal)) AS refusal,
        min_by(source.url, (link.depth, source.url)) AS from_url,
        min(
            CASE
                WHEN link.is_redirect OR (link.kind = 'sitemap' AND source.kind = 'sitemap')
                    THEN source.repeats + $long_step
                WHEN link.is_entry THEN 0
                ELSE coalesce(source.repeats + source.step, 0)
            END
        ) AS repeats,
        min(if(link.is_entry, 0, source.copies)) AS copies
    FROM new_links link
    JOIN trap_signs source USING (entry)
    GROUP BY ALL
)
FROM ways JOIN targets USING (url);
