import os

import pytest

from cobnut.pipeline.fetch import chunks
from cobnut.pipeline.fetch.chunks import Chunks, begin_sequences
from cobnut.pipeline.storage.segment import Segment


def test_a_chunk_that_was_half_written_is_not_committed_by_the_next(tmp_path, monkeypatch):
    begin_sequences(segment := Segment(tmp_path))
    replace, writer = os.replace, Chunks(segment, "0000")
    writer.add({"entry": 0, "size": 1}, {"entry": 0, "body": b"."})

    def replace_only_content(draft, path):
        if path.parent.stem != "content":
            raise OSError("the disk is full")
        replace(draft, path)

    with monkeypatch.context() as full_disk:
        full_disk.setattr(chunks, "CHUNK_SECONDS", 0)
        full_disk.setattr(os, "replace", replace_only_content)
        with pytest.raises(OSError, match="full"):
            writer.write_if_due()
    writer.add({"entry": 1, "size": 0}, None)
    writer.close()

    Chunks(segment, "0000")
    assert not list(tmp_path.glob("*/*"))
