import pytest

from cobnut.pipeline.execution.local import LocalExecutor
from cobnut.pipeline.parse.journal import Step, read_journal, record_death
from support.archives import zip_of
from support.parsing import Fetched, parsed_rows


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    """Workers that find the unruly plugin installed."""
    folder = tmp_path_factory.mktemp("packages")
    info = folder / "unruly-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: unruly\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[cobnut]\nunruly = support.unruly_parser\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        executor = LocalExecutor(workers=1)
        yield executor
        executor.close()


@pytest.mark.parametrize(
    ("order", "settings", "status", "reason"),
    [
        ("hang", {"parser.timeout": 2}, "failed", "parser.timeout"),
        ("crash", {}, "failed", "crashed"),
        ("swell", {"parser.memory.limit.mb": 300}, "too_large", "parser.memory.limit.mb"),
        ("panic", {}, "failed", "PanicError: at line 1"),
    ],
)
def test_a_bad_document_costs_only_itself(store, executor, order, settings, status, reason):
    files = [Fetched(f"/{name}.pdf", f"%PDF-{name}") for name in ("before", order, "after")]

    before, bad, after = parsed_rows(store, executor, *files, settings=settings).values()

    assert (before["text"], after["text"]) == ("before", "after")
    assert bad["status"] == status
    assert reason in bad["reason"]


def test_a_bad_member_costs_only_itself(store, executor):
    inner = zip_of({"a.pdf": "%PDF-first", "b.pdf": "%PDF-crash", "c.pdf": "%PDF-second"})

    rows = parsed_rows(store, executor, Fetched("/a.zip", zip_of({"b.zip": inner, "d.txt": "third"})))

    assert [row["text"] for row in rows.values() if row["text"]] == ["first", "second", "third"]
    assert [url for url, row in rows.items() if row["status"] != "success"] == ["/a.zip::b.zip::b.pdf"]
    assert [row["sub_entry"] for row in rows.values()] == list(range(6))
    assert rows["/a.zip::b.zip"]["metadata"]["entries"] == "3"


def test_a_crash_in_a_sub_crawler_keeps_the_members_before_it(store, executor):
    rows = parsed_rows(store, executor, Fetched("/a", "one\ncrash\ntwo", "application/x-lines"))

    assert {url: row["status"] for url, row in rows.items()} == {"/a": "failed", "/a::one.txt": "success"}


def test_a_document_is_not_blamed_for_a_death_that_does_not_recur(store, executor, tmp_path):
    rows = parsed_rows(store, executor, Fetched("/a.pdf", f"%PDF-crash-once {tmp_path}/died"))

    assert (tmp_path / "died").exists()
    assert rows["/a.pdf"]["status"] == "success"


def test_nuls_and_lone_surrogates_are_tidied_and_filters_run(store, executor):
    row = parsed_rows(store, executor, Fetched("/a.pdf", "%PDF-mangle"))["/a.pdf"]

    assert row["text"] == row["title"] == row["headings"] == "nul and\ufffdhalf"
    assert row["author"] == "filter of a.pdf"


def test_a_journal_cut_at_any_byte_can_be_continued(tmp_path):
    path, step = tmp_path / "journal", Step(1, "http://example.test/é", "parse")
    record_death(path, step)
    record = path.read_bytes()
    for length in range(len(record)):
        path.write_bytes(record + record[:length])
        assert list(read_journal(path)) == [(step, len(record))]
        assert path.read_bytes() == record
