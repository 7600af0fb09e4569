CREATE TEMP TABLE candidates AS
SELECT doubted.*, if(is_seed OR kind = 'sitemap', nullif(verdict, $not_included), verdict) AS refusal
FROM doubted
JOIN verdicts USING (url);

UPDATE state SET url_rules = $url_rules, has_widened = false;
