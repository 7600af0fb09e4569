CREATE TEMP MACRO segment_of(filename) AS string_split(filename, '/')[-3];

CREATE TEMP VIEW documents AS
SELECT
    s.url, d.title, t.text, coalesce(t.main_text, t.text) AS main_text, s.content_type, d.description, d.headings,
    d.author, d.date, d.language, s.host, d.container, d.path, s.md5, d.size, s.fetched_at, s.score, d.metadata, s.segment
FROM searchable s
JOIN parse_data d ON (segment_of(d.filename), d.entry, d.sub_entry) = (s.segment, s.entry, s.sub_entry)
JOIN parse_text t ON (segment_of(t.filename), t.entry, t.sub_entry) = (s.segment, s.entry, s.sub_entry);
