-- A URL as it was typed, if the crawl knows it so, and otherwise as the crawl would have stored it.
SELECT CASE
    WHEN $typed = $normalized THEN $typed
    WHEN EXISTS (FROM pages WHERE url = $typed) OR EXISTS (FROM links WHERE to_url = $typed) THEN $typed
    ELSE $normalized
END;
