UPDATE pages SET next_fetch_at = $now
WHERE next_fetch_at > $now AND (
    $refresh
    OR next_fetch_at <= $now + $added
    OR url ^@ 'file:'
    OR (outcome = 'fetch_retry' AND status <> 'db_gone')
    OR (outcome IN ('fetch_retry', 'fetch_denied') AND is_seed)
    -- The site may have been mended since, or the login renewed.
    OR url IN (SELECT page_url FROM versions WHERE held_since IS NOT NULL)
    OR (outcome IN ('fetch_denied', 'fetch_redir_temp') AND url IN (SELECT url FROM versions))
    OR (depth = 0 AND NOT is_stored AND NOT EXISTS (FROM versions))
    -- `why` names a setting to change, such as a password or a size limit.
    OR (outcome IN ('fetch_denied', 'fetch_skipped') AND (SELECT fetch_rules FROM state) <> $fetch_rules)
);

UPDATE hosts SET given_up_until = NULL WHERE given_up_until IS NOT NULL;
UPDATE versions SET held_since = held_since - $added WHERE held_since IS NOT NULL;

-- Under other parser settings or plugins, even an unchanged page must be parsed again when its turn comes.
UPDATE pages SET is_stored = false WHERE is_stored AND (SELECT parse_rules FROM state) <> $parse_rules;
UPDATE pages SET etag = NULL, last_modified = NULL
WHERE outcome = 'fetch_skipped' AND (SELECT fetch_rules FROM state) <> $fetch_rules;
UPDATE state SET parse_rules = $parse_rules, fetch_rules = $fetch_rules;
