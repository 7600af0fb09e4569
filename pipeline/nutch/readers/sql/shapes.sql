-- What Nutch prints for a CrawlDatum, which is its record of a URL in the crawldb and in segments alike.

-- As in terminal.py, for text that never passes through Python.
CREATE TEMP MACRO printable(text) AS regexp_replace(text, '[\p{Cc}\x{2028}-\x{202e}\x{2066}-\x{2069}]', ' ', 'g');

-- Nutch writes an unknown time as 0. Formatting is many times faster without a time zone.
CREATE TEMP MACRO java_date(moment) AS
    strftime(make_timestamp(coalesce(epoch_us(moment), 0)), '%a %b %d %H:%M:%S UTC %Y');
CREATE TEMP MACRO java_float(number) AS number::FLOAT::VARCHAR;

CREATE TEMP MACRO status_code(status) AS CASE status
    WHEN 'db_unfetched' THEN 1
    WHEN 'db_fetched' THEN 2
    WHEN 'db_gone' THEN 3
    WHEN 'db_redir_temp' THEN 4
    WHEN 'db_redir_perm' THEN 5
    WHEN 'db_notmodified' THEN 6
    WHEN 'db_duplicate' THEN 7
    WHEN 'fetch_success' THEN 33
    WHEN 'fetch_retry' THEN 34
    WHEN 'fetch_redir_temp' THEN 35
    WHEN 'fetch_redir_perm' THEN 36
    WHEN 'fetch_gone' THEN 37
    WHEN 'fetch_denied' THEN 37
    WHEN 'fetch_skipped' THEN 37
    WHEN 'fetch_notmodified' THEN 38
    WHEN 'signature' THEN 65
    WHEN 'linked' THEN 67
END;

CREATE TEMP MACRO protocol_status(outcome, code, detail) AS
    CASE
        WHEN outcome = 'fetch_success' THEN 'success(1)'
        WHEN outcome = 'fetch_notmodified' THEN 'notmodified(21)'
        WHEN outcome = 'fetch_redir_perm' THEN 'moved(12)'
        WHEN outcome = 'fetch_redir_temp' THEN 'temp_moved(13)'
        WHEN outcome = 'fetch_retry' THEN 'exception(16)'
        WHEN outcome = 'fetch_denied' THEN 'access_denied(17)'
        WHEN outcome = 'fetch_skipped' THEN 'notfetching(20)'
        WHEN outcome = 'fetch_gone' AND code = 404 THEN 'notfound(14)'
        WHEN outcome = 'fetch_gone' THEN if(contains(detail, 'robots.txt'), 'robots_denied(18)', 'gone(11)')
    END || coalesce(': ' || detail, '');

-- Metadata is a list of (key, value), as map_entries gives it.
CREATE TEMP MACRO no_metadata() AS []::STRUCT (key VARCHAR, value VARCHAR)[];
CREATE TEMP MACRO known(entries) AS list_filter(entries, lambda item: item.value IS NOT NULL);
CREATE TEMP MACRO fetch_metadata(outcome, code, detail) AS [
    {key: '_pst_', value: protocol_status(outcome, code, detail)}, {key: 'nutch.protocol.code', value: code::VARCHAR}
];

-- A NULL line is left out: a segment does not know a URL's schedule or score.
CREATE TEMP MACRO crawl_datum(status, fetch_time, schedule, signature, entries) AS concat(
    e'Version: 7\n',
    'Status: ' || status_code(status) || ' (' || status || e')\n',
    if(fetch_time IS NULL, NULL, 'Fetch time: ' || java_date(fetch_time) || e'\n'),
    schedule,
    'Signature: ', coalesce(signature, 'null'), e'\n',
    e'Metadata: \n ',
    array_to_string([e'\t' || printable(item.key || '=' || item.value) || e'\n' FOR item IN known(entries)], '')
);

-- One line of a sorted listing, with a heading before each group and an empty line after it. No group is held in memory.
CREATE TEMP MACRO grouped(owner, heading, line) AS concat(
    if(owner = lag(owner) OVER (), '', heading || e'\n'), line, e'\n', if(owner = lead(owner) OVER (), '', e'\n')
);
