CREATE TEMP TABLE new_scopes AS
WITH folders AS (
    -- A seeded file brings in only itself, not its neighbours.
    SELECT DISTINCT if(url ^@ 'file:', url, regexp_extract(url, '^[^?]*/')) AS folder, host FROM seeds
)
SELECT folder, host, domain, $is_given::BOOLEAN AS is_given FROM folders JOIN domains USING (host)
EXCEPT
FROM scopes;

INSERT INTO scopes FROM new_scopes;
UPDATE state SET has_widened = true WHERE EXISTS (FROM new_scopes);
