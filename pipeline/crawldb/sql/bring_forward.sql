UPDATE pages SET next_fetch_at = $now
WHERE next_fetch_at > $now AND (
    $refresh
    OR next_fetch_at <= $now + $added
    OR url ^@ 'file:'
    OR (outcome = 'fetch_retry' AND status <> 'db_gone')
    OR (outcome IN ('fetch_retry', 'fetch_denied') AND is_seed)
);

UPDATE hosts SET given_up_until = NULL WHERE given_up_until IS NOT NULL;
UPDATE versions SET held_since = held_since - $added WHERE held_since IS NOT NULL;

-- Under other parser settings or plugins, even an unchanged page must be parsed again when its turn comes.
UPDATE pages SET is_stored = false WHERE is_stored AND (SELECT parse_rules FROM state) <> $parse_rules;
UPDATE state SET parse_rules = $parse_rules;
