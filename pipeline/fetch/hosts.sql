-- A host that was visited has its row replaced, which also ends a pause that is over.
MERGE INTO hosts h
USING (
    SELECT
        host,
        max(pace) AS pace,
        to_timestamp(max(paused_until)) AS paused_until,
        to_timestamp(max(given_up_until)) AS given_up_until,
        first(reason ORDER BY given_up_until NULLS LAST, reason NULLS LAST) AS reason
    FROM news
    GROUP BY host
) n ON h.host = n.host
WHEN MATCHED THEN UPDATE SET
    pace = coalesce(n.pace, h.pace), paused_until = n.paused_until, given_up_until = n.given_up_until, reason = n.reason
WHEN NOT MATCHED THEN INSERT (host, pace, paused_until, given_up_until, reason)
    VALUES (n.host, coalesce(n.pace, $delay), n.paused_until, n.given_up_until, n.reason);
