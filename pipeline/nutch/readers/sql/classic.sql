-- The listings of Nutch 0.7's readdb. There a page's ID is the MD5 of its content, or of its URL until it is fetched,
-- and a link comes from an ID and not from a URL.

CREATE TEMP VIEW classic_pages AS
SELECT url, coalesce(md5, md5(url)) AS id, next_fetch_at, retries, fetch_interval, outlinks, score FROM pages;

CREATE TEMP VIEW classic_links AS
WITH members AS (SELECT url, md5 AS id FROM current_versions WHERE url <> page_url)
SELECT from_url, coalesce(p.id, m.id, md5(from_url)) AS id, to_url, anchor
FROM links
LEFT JOIN classic_pages p ON p.url = from_url
LEFT JOIN members m ON m.url = from_url;

CREATE TEMP MACRO classic_page(page) AS concat(
    e'Version: 4\n',
    'URL: ', printable(page.url), e'\n',
    'ID: ', page.id, e'\n',
    'Next fetch: ', java_date(page.next_fetch_at), e'\n',
    'Retries since fetch: ', page.retries, e'\n',
    'Retry interval: ', page.fetch_interval // 86400, e' days\n',
    'Num outlinks: ', page.outlinks, e'\n',
    'Score: ', java_float(page.score), e'\n',
    'NextScore: ', java_float(page.score), e'\n\n'
);
CREATE TEMP MACRO numbered_page(number, page) AS 'Page ' || number || ': ' || classic_page(page);

CREATE TEMP MACRO page_by_url(wanted) AS TABLE
SELECT coalesce((SELECT classic_page(page) FROM classic_pages page WHERE url = wanted), e'null\n') AS text;

CREATE TEMP MACRO pages_by_md5(wanted) AS TABLE
WITH found AS (SELECT *, row_number() OVER (ORDER BY url) - 1 AS place FROM classic_pages WHERE id = wanted)
SELECT text FROM (
    SELECT -1 AS place, 'Found ' || count(*) || e' pages.\n' AS text FROM found
    UNION ALL
    SELECT place, numbered_page(place, found) FROM found
)
ORDER BY place;

CREATE TEMP MACRO pages_in_url_order() AS TABLE
SELECT numbered_page(row_number() OVER (), page) || e'\n' AS text FROM (FROM classic_pages ORDER BY url) page;

CREATE TEMP MACRO pages_in_md5_order() AS TABLE
SELECT numbered_page(row_number() OVER (), page) || e'\n' AS text FROM (FROM classic_pages ORDER BY id, url) page;

CREATE TEMP MACRO top_pages(most) AS TABLE
SELECT numbered_page(row_number() OVER () - 1, page) || e'\n' AS text
FROM (FROM classic_pages ORDER BY score DESC, url LIMIT most) page;

-- One of the two arguments is NULL.
CREATE TEMP MACRO links_by(target, source) AS TABLE
WITH
distinct_links AS (
    SELECT DISTINCT id, host_of(from_url) AS host, to_url, anchor
    FROM classic_links
    WHERE coalesce(to_url = target, true) AND coalesce(id = source, true)
),
found AS (
    SELECT *, row_number() OVER (ORDER BY id, to_url, anchor, host) - 1 AS place,
        to_url IN (SELECT url FROM pages WHERE outlinks > 0) AS leads_on
    FROM distinct_links
)
SELECT text FROM (
    SELECT -1 AS place, 'Found ' || count(*) || e' links.\n' AS text FROM found
    UNION ALL
    SELECT place, concat(
        'Link ', place, e': Version: 5\n',
        'ID: ', id, e'\n',
        'DomainID: ', ('0x' || left(md5(host), 16))::UBIGINT::BIT::BIGINT, e'\n',
        'URL: ', printable(to_url), e'\n',
        'AnchorText: ', printable(anchor), e'\n',
        'targetHasOutlink: ', leads_on, e'\n\n'
    )
    FROM found
)
ORDER BY place;

CREATE TEMP MACRO links_by_source() AS TABLE
SELECT grouped(from_url, 'from ' || printable(from_url), ' to ' || printable(to_url)) AS text
FROM (SELECT DISTINCT id, from_url, to_url FROM classic_links ORDER BY ALL);
