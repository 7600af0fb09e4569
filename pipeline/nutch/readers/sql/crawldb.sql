-- readdb's listings. Each is a table whose one column, `text`, is printed row after row.

-- Seeds' metadata, and what Nutch keeps in metadata although we have columns for it.
CREATE TEMP MACRO page_metadata(page) AS list_concat(
    [{key: '_depth_', value: (page.depth + 1)::VARCHAR}],
    fetch_metadata(page.outcome, page.code, coalesce(page.redirect_to, page.reason)),
    list_filter(map_entries(page.metadata), lambda item: item.key NOT IN ('_depth_', '_pst_', 'nutch.protocol.code'))
);

CREATE TEMP MACRO page_datum(page) AS crawl_datum(
    page.status,
    page.next_fetch_at,
    concat(
        'Modified time: ', java_date(page.modified_at), e'\n',
        'Retries since fetch: ', page.retries, e'\n',
        'Retry interval: ', page.fetch_interval, ' seconds (', page.fetch_interval // 86400, e' days)\n',
        'Score: ', java_float(page.score), e'\n'
    ),
    page.md5,
    page_metadata(page)
);

CREATE TEMP MACRO page_json(page) AS printable(to_json({
    url: page.url,
    statusCode: status_code(page.status),
    statusName: page.status,
    fetchTime: java_date(page.next_fetch_at),
    modifiedTime: java_date(page.modified_at),
    retriesSinceFetch: page.retries,
    retryIntervalSeconds: page.fetch_interval,
    retryIntervalDays: page.fetch_interval // 86400,
    score: java_float(page.score)::DOUBLE,
    signature: coalesce(page.md5, 'null'),
    metadata: map_from_entries(known(page_metadata(page)))
})::VARCHAR);

-- No cell can start like a formula, since URLs start with a scheme and metadata with `_depth_`.
CREATE TEMP MACRO quoted(text) AS '"' || replace(printable(text), '"', '""') || '"';
CREATE TEMP MACRO page_csv(page) AS concat_ws(
    ',',
    quoted(page.url), status_code(page.status), '"' || page.status || '"',
    java_date(page.next_fetch_at), java_date(page.modified_at), page.retries,
    page.fetch_interval || '.0', page.fetch_interval // 86400 || '.0', java_float(page.score),
    '"' || coalesce(page.md5, 'null') || '"',
    -- A spreadsheet that splits lines at semicolons does not see these quotes.
    quoted(regexp_replace(
        array_to_string([item.key || ':' || item.value || '|||' FOR item IN known(page_metadata(page))], ''),
        ';([\s"]*[=+@-])', ';''\1', 'g'
    ))
);

CREATE TEMP MACRO one_page(wanted) AS TABLE
SELECT 'URL: ' || printable(wanted) || e'\n'
    || coalesce((SELECT page_datum(pages) FROM pages WHERE url = wanted), 'not found') || e'\n' AS text;

CREATE TEMP MACRO one_page_json(wanted) AS TABLE
SELECT coalesce((SELECT page_json(pages) FROM pages WHERE url = wanted), 'null') || e'\n' AS text;

CREATE TEMP MACRO top_urls(most, lowest) AS TABLE
SELECT java_float(score) || e'\t' || printable(url) || e'\n' AS text
FROM (SELECT url, score FROM pages WHERE score >= lowest ORDER BY score DESC, url LIMIT most);

-- The dumps sort first and format afterwards, because the text is several times the size of its row.
CREATE TEMP MACRO dump_normal(chosen) AS TABLE
SELECT printable(url) || e'\t' || page_datum(page) || e'\n' AS text FROM (FROM query_table(chosen) ORDER BY url) page;

CREATE TEMP MACRO dump_json(chosen) AS TABLE
SELECT page_json(page) || e'\n' AS text FROM (FROM query_table(chosen) ORDER BY url) page;

CREATE TEMP MACRO dump_csv(chosen) AS TABLE
SELECT 'Url,Status code,Status name,Fetch Time,Modified Time,Retries since fetch,'
    || e'Retry interval seconds,Retry interval days,Score,Signature,Metadata\n' AS text
UNION ALL
SELECT page_csv(page) || e'\n' FROM (FROM query_table(chosen) ORDER BY url) page;
