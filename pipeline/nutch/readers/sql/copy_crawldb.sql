-- Fills the empty tables of `copy` with the chosen pages and all that the crawldb knows of them.
INSERT INTO copy.pages FROM chosen;
INSERT INTO copy.versions FROM versions WHERE page_url IN (SELECT url FROM copy.pages);
INSERT INTO copy.links FROM links WHERE from_url IN (SELECT url FROM copy.pages UNION ALL SELECT url FROM copy.versions);
INSERT INTO copy.refused FROM refused WHERE from_url IN (SELECT url FROM copy.pages);
