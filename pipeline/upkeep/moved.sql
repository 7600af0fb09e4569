UPDATE versions SET segment = $merged, entry = m.new_entry
FROM moves m
WHERE (m.segment, m.entry) = (versions.segment, versions.entry);

UPDATE segments SET is_updated = true, is_linked = true, is_indexed = true WHERE name = $merged;
