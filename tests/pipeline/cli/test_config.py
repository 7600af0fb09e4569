import json

from click.testing import CliRunner

from cobnut.pipeline.cli.config import MASK, config
from support.nutch_conf import write_conf


def shown(*arguments, **options):
    return CliRunner().invoke(config, list(map(str, arguments)), catch_exceptions=False, **options).stdout


def test_each_value_is_shown_with_its_source_and_no_crawl_is_made(tmp_path):
    (tmp_path / "cobnut.toml").write_text("crawl.depth = 2")
    conf = write_conf(tmp_path / "conf", {"regex-urlfilter.txt": "-a\n+."}, {"http.timeout": 5, "http.accept": "x"})
    arguments = ["--dir", tmp_path, "--conf", conf, "-D", "plugin.my.colour=red"]

    found = json.loads(shown(*arguments, "--json"))

    expected = {
        "http.agent.name": {"value": "cobnut", "source": "default"},
        "http.timeout": {"value": 5, "source": f"{conf}/nutch-site.xml"},
        "urlfilter.regex.rules": {"value": "-a\n+.", "source": f"{conf}/regex-urlfilter.txt"},
        "crawl.depth": {"value": 2, "source": f"{tmp_path}/cobnut.toml"},
        "plugin.my.colour": {"value": "red", "source": "command line"},
    }
    assert {name: found["settings"][name] for name in expected} == expected
    assert list(found["ignored"]) == ["http.accept"]
    assert f"crawl.depth = 2  # {tmp_path}/cobnut.toml" in shown(*arguments).splitlines()
    assert {path.name for path in tmp_path.iterdir()} == {"cobnut.toml", "conf"}


def test_no_secret_is_shown(tmp_path):
    families = ("http.auth.basic", "http.auth.bearer", "http.cookie", "http.headers", "ftp.auth")
    names = [*(f"{family}.https://a.test" for family in families), "http.proxy.password", "plugin.my.apiKey"]
    given = [*(f"{name}=hunter2" for name in names), "ftp.password=hunter2", "http.proxy.host=http://me:hunter2@a.test"]
    arguments = ["--dir", tmp_path, *(f"-D{pair}" for pair in given)]

    for output in (shown(*arguments), shown(*arguments, "--json")):
        assert "hunter2" not in output
        assert output.count(MASK) == len(names) + 1


def test_the_conf_folder_is_made_absolute_wherever_it_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        write_conf(tmp_path / name)

    def folder(*arguments):
        found = json.loads(shown("--json", *arguments, env={"NUTCH_CONF_DIR": "a"}))
        return found["settings"]["nutch.conf.dir"]["value"]

    assert [folder(), folder("--conf", "b"), folder("-Dnutch.conf.dir=c")] == [f"{tmp_path}/{name}" for name in "abc"]
    assert folder("--conf", "") == ""
