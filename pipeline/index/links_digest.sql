-- Changes whenever the anchors might, and costs far less to work out than they do.
SELECT concat(
    (SELECT sum(hash(from_url, to_url, anchor)) FROM resolved_links),
    ' ',
    (SELECT sum(hash(url, revision)) FROM searchable)
);
