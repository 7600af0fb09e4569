import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings import Settings, is_secret
from cobnut.pipeline.settings.file import read_settings, save_settings


def test_typed_text_becomes_typed_values():
    values = {"crawl.depth": " 3", "crawl.scope": "HOST", "urlfilter.exclude": "a{1,2}", "plugin.my.key": 1}

    settings = Settings().changed(values)

    assert (settings.urls.max_depth, settings.urls.scope, settings.urls.exclude) == (3, "host", ("a{1,2}",))
    assert settings.runtime.plugin == (("my.key", "1"),)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("fetcher.server.dealy", "1", "Did you mean fetcher.server.delay?"),
        ("fetcher.server.delay", "-1", "less than 0"),
        ("fetcher.server.delay", "nan", "fetcher.server.delay"),
        ("crawl.depth", "1.5", "not a whole number"),
        ("crawl.scope", "web", "one of path, host, domain, all"),
        ("urlfilter.include", "(", "not a regular expression"),
    ],
)
def test_a_bad_setting_names_its_fault(name, value, message):
    with pytest.raises(CobnutError, match=message):
        Settings().changed({name: value})


@pytest.mark.parametrize("text", ['"crawl.depth" = 1', "crawl.depth = 1", "[crawl]\r\ndepth = 1\r\n"])
def test_saving_keeps_the_users_own_lines(tmp_path, text):
    (path := tmp_path / "cobnut.toml").write_text(f"# mine\n{text}", encoding="utf-8-sig")

    save_settings(path, {"crawl.depth": 2, "fetcher.server.delay": 3.0})

    settings = read_settings(path)
    assert (settings.urls.max_depth, settings.fetch.delay) == (2, 3.0)
    assert "# mine" in path.read_text()


def test_saving_leaves_a_link_a_link_and_an_unchanged_file_alone(tmp_path):
    (shared := tmp_path / "shared.toml").write_text("crawl.depth = 1\n")
    shared.chmod(0o644)
    (path := tmp_path / "cobnut.toml").symlink_to(shared)

    save_settings(path, {"crawl.depth": 1})
    assert stat.S_IMODE(path.stat().st_mode) == 0o644

    save_settings(path, {"crawl.depth": 2})
    assert (path.is_symlink(), read_settings(shared).urls.max_depth) == (True, 2)


@pytest.mark.parametrize("is_typed_in", [False, True])
@pytest.mark.parametrize(
    ("name", "value", "mode"),
    [
        ("http.agent.email", "ann@a.test", 0o644),
        ("http.auth.bearer.https://a.test", "token", 0o600),
        ("http.proxy.host", "http://ann:word@proxy.test", 0o600),
        ("plugin.my.login", "word", 0o600),
    ],
)
def test_the_file_is_private_once_it_may_hold_a_secret(tmp_path, name, value, mode, is_typed_in):
    save_settings(path := tmp_path / "cobnut.toml", {})
    (ordinary := tmp_path / "ordinary").touch()
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o644)

    if is_typed_in:
        path.write_text(f'"{name}" = "{value}"\n')
    save_settings(path, {} if is_typed_in else {name: value})

    assert stat.S_IMODE(path.stat().st_mode) == mode


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("http.cookie.https://a.test", True),
        ("http.proxy.password", True),
        ("plugin.my.API_KEY", True),
        ("crawl.depth", False),
    ],
)
def test_secrets_are_known_by_their_declaration_or_else_by_name(name, expected):
    assert is_secret(name) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crawl.depth = ", "Invalid value"),
        ("crawl.depth = [1]", "it takes one value"),
        ("db.ignore.external.links = true\ndb.ignore.external.links.mode = 'byDomain'\n", "line 2.*put both in quotes"),
    ],
)
def test_a_broken_file_is_named(tmp_path, text, message):
    (path := tmp_path / "cobnut.toml").write_text(text)

    with pytest.raises(CobnutError, match=rf"cobnut\.toml: .*{message}"):
        read_settings(path)


_NAMES = ["crawl.depth", "crawl.max.pages", "crawl.trap.chain", "http.timeout", "http.proxy.port", "generate.top.n"]


@given(
    written=st.dictionaries(st.sampled_from(_NAMES), st.sampled_from(["{} = 1", '"{}" = 1 # mine', "\n{}=1"])),
    ending=st.sampled_from(["", "\n", "\n# end", "\n[fetcher]\nserver.delay = 1", "\n[db]\nlock = {wait = 1}\n"]),
    saved=st.dictionaries(st.sampled_from([*_NAMES, "fetcher.server.delay", "db.lock.wait"]), st.integers(2, 9)),
)
def test_saving_changes_the_saved_settings_and_no_other(tmp_path_factory, written, ending, saved):
    path = tmp_path_factory.getbasetemp() / "saved.toml"
    path.write_text("\n".join(form.format(name) for name, form in written.items()) + ending)
    before = read_settings(path)

    save_settings(path, saved)

    assert read_settings(path) == before.changed(saved)
