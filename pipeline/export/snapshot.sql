COPY searchable TO $searchable (FORMAT parquet);

-- An archive is exported as it was last fetched, though its unchanged members may date from earlier segments.
COPY (
    SELECT url, segment, entry, content_type, fetched_at
    FROM current_versions
    WHERE url = page_url AND url IN (SELECT page_url FROM searchable)
) TO $files (FORMAT parquet);
