import pytest

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.settings import OPTIONS, Settings
from cobnut.pipeline.settings.file import read_configuration, read_settings, save_settings
from cobnut.pipeline.storage.store import Store
from support.nutch_conf import configured, site_xml, write_conf

STOCK_PLUGINS = "protocol-http|urlfilter-(regex|validator)|scoring-opic|urlnormalizer-(pass|regex|basic)"


def test_the_command_line_beats_the_crawls_file_which_beats_the_conf_folder(tmp_path):
    (tmp_path / "cobnut.toml").write_text("crawl.depth = 2\nhttp.timeout = 2")
    properties = {"scoring.depth.max": 9, "http.timeout": 1, "http.agent.name": "mine"}

    found = configured(tmp_path, properties=properties, overrides={"http.timeout": "3"})

    assert [found.settings.value(name) for name in ("http.agent.name", "crawl.depth", "http.timeout")] == ["mine", 2, 3]
    assert found.origins["http.agent.name"].endswith("nutch-site.xml")
    assert (found.origins["crawl.depth"], found.origins["http.timeout"]) == (f"{tmp_path}/cobnut.toml", "command line")


@pytest.mark.parametrize("is_in_file", [True, False])
@pytest.mark.parametrize(
    ("name", "text", "setting", "value"),
    [
        ("db.fetch.schedule.class", "org.apache.nutch.crawl.AdaptiveFetchSchedule", "db.fetch.schedule", "adaptive"),
        ("db.fetch.schedule.adaptive.min_interval", "90.0", "db.fetch.schedule.adaptive.min_interval", 90),
        ("db.fetch.schedule.adaptive.inc_rate", "0.3f", "db.fetch.schedule.adaptive.inc_rate", 0.3),
        ("scoring.depth.max", "1", "crawl.depth", 0),
        ("fetcher.threads.per.host", "\n  2\n", "fetcher.threads.per.queue", 2),
        ("http.content.limit", "-5", "http.content.limit", -1),
        ("db.fetch.interval.default", "0", "db.fetch.interval.default", 1),
    ],
)
def test_nutchs_spellings_carry_over(tmp_path, is_in_file, name, text, setting, value):
    found = configured(tmp_path, **{"properties" if is_in_file else "overrides": {name: text}})

    assert (found.settings.value(setting), found.ignored) == (value, {})


@pytest.mark.parametrize(
    "properties",
    [
        {"http.time.limit": -1, "http.timeout": 0, "db.max.outlink.length": -1},
        {"file.content.limit": 1, "ftp.password": "x", "plugin.folders": "plugins", "solr.server.url": "x"},
        {"mapreduce.job.reduces": 2, "db.fetch.schedule.class": "com.example.Mine"},
    ],
)
@pytest.mark.parametrize("source", ["properties", "overrides"])
def test_what_cannot_carry_over_changes_nothing_and_is_reported(tmp_path, properties, source):
    found = configured(tmp_path, **{source: properties})

    assert found.settings == Settings().changed({"nutch.conf.dir": tmp_path / "conf"})
    assert set(found.ignored) == set(properties)


def test_only_nutch_site_xml_may_hold_the_properties_of_unknown_plugins(tmp_path):
    assert set(configured(tmp_path, properties={"acme.filter.mode": 1}).ignored) == {"acme.filter.mode"}
    with pytest.raises(CobnutError, match=r"There is no setting acme\.filter\.mode"):
        configured(tmp_path, overrides={"acme.filter.mode": 1})


def test_any_setting_with_a_letter_missing_is_an_error(tmp_path):
    for name in (name for name in OPTIONS if not name.endswith("*") and not name.startswith("plugin.")):
        with pytest.raises(CobnutError, match=rf"nutch-site\.xml: There is no setting .* Did you mean {name}\?"):
            configured(tmp_path, properties={name[:-2] + name[-1]: 1})


def test_references_are_filled_in_but_a_secrets_variable_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM", "ops")
    monkeypatch.setenv("PASSWORD", "hunter2")
    properties = {
        "http.agent.name": "${company}-${env.TEAM}-${env.COBNUT_UNSET:-bot}",
        "company": "${brand}",
        "http.agent.email": "${http.agent.name}@example.com",
        "http.proxy.password": "${PASSWORD}",
        "http.proxy.port": "",
    }

    found = configured(tmp_path, properties=properties, overrides={"brand": "acme"})

    fetch = found.settings.fetch
    assert (fetch.agent_email, fetch.proxy_password) == ("acme-ops-bot@example.com", "${PASSWORD}")
    assert (fetch.proxy_port, found.ignored) == (8080, {})


def test_a_site_file_may_use_attributes_comments_and_includes(tmp_path):
    site = """
        <?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="configuration.xsl"?>
        <configuration xmlns:xi="http://www.w3.org/2001/XInclude">
          <!-- <property><name>crawl.depth</name><value>1</value></property> -->
          <property name="http.timeout" value="5"/>
          <property><name> http.agent.name </name><value><!-- ours -->mine</value><final>true</final></property>
          <xi:include href="more.xml"/>
        </configuration>"""

    found = configured(tmp_path, {"nutch-site.xml": site.encode("utf-16"), "more.xml": site_xml({"fetcher.parse": 1})})

    fetch = found.settings.fetch
    assert (fetch.timeout_ms, fetch.agent, fetch.parse, found.settings.urls.max_depth) == (5, "mine", True, 1000)


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("<configuration>\n<property></configuration>", r"nutch-site\.xml, line 2: "),
        ("<property><name>a</name></property>", "must be <configuration>"),
        ("<configuration>\n<property><value>1</value></property></configuration>", "line 2: the property has no"),
        (site_xml({"http.timeout": "soon"}), r"nutch-site\.xml: Bad value for http\.timeout"),
        (site_xml({"http.agent.name": "${a}", "a": "${a}${a}"}), r"\$\{a\} refers to itself"),
        (site_xml({"urlfilter.regex.file": "mine.txt"}), r"no file .*mine\.txt, which urlfilter\.regex\.file names"),
    ],
)
def test_a_fault_in_the_site_file_is_named(tmp_path, site, message):
    with pytest.raises(CobnutError, match=message):
        configured(tmp_path, {"nutch-site.xml": site})


@pytest.mark.parametrize(
    ("files", "properties", "scope"),
    [
        ({}, {"http.agent.name": "mine"}, "path"),
        ({"regex-urlfilter.txt": "+."}, {}, "all"),
        ({"prefix-urlfilter.txt": "http://a.test/"}, {}, "all"),
        ({"domain-urlfilter.txt": "a.test"}, {}, "all"),
        ({"domain-urlfilter.txt": "# none", "suffix-urlfilter.txt": "+\n.gif"}, {}, "path"),
        ({"domaindenylist-urlfilter.txt": "a.test"}, {}, "path"),
        ({"domain-urlfilter.txt": "a.test"}, {"plugin.includes": STOCK_PLUGINS}, "path"),
        ({}, {"db.ignore.external.links": "false"}, "all"),
        ({"regex-urlfilter.txt": "+."}, {"db.ignore.external.links": "true"}, "host"),
        ({}, {"db.ignore.external.links": "true", "db.ignore.external.links.mode": "byDomain"}, "domain"),
        ({"regex-urlfilter.txt": "+."}, {"db.ignore.external.links": "false", "crawl.scope": "path"}, "path"),
    ],
)
def test_what_says_where_to_go_decides_the_scope(tmp_path, files, properties, scope):
    assert configured(tmp_path, files, properties).settings.urls.scope == scope


def test_plugin_includes_chooses_the_rules_that_count(tmp_path):
    files = {"regex-urlfilter.txt": "-.", "mine.txt": " -a\n+.", "suffix-urlfilter.txt": ".html"}
    properties = {
        "scoring.depth.max": 2,
        "plugin.includes": f"{STOCK_PLUGINS}|urlfilter-fast",
        "urlfilter.regex.file": "mine.txt",
        "urlfilter.prefix.rules": "https:",
    }

    found = configured(tmp_path, files, properties)

    urls = found.settings.urls
    assert (urls.regex_rules.name, urls.max_depth) == ("mine.txt", 1000)
    assert not any([urls.suffixes, urls.prefixes])
    assert set(found.ignored) == {"scoring.depth.max", "urlfilter.prefix.rules", "urlfilter-fast", "line 1 of mine.txt"}


def test_a_saved_conf_folder_is_found_from_the_crawl_and_must_exist(tmp_path):
    (file := tmp_path / "cobnut.toml").write_text('nutch.conf.dir = "conf"')
    with pytest.raises(CobnutError, match=r"no folder .*conf, which nutch\.conf\.dir in .*cobnut\.toml names"):
        read_configuration(file)
    assert read_settings(file, {"nutch.conf.dir": ""}) == Settings()

    write_conf(tmp_path / "conf", properties={"http.agent.name": "mine"})
    assert read_settings(file).fetch.agent == "mine"


def test_an_ignored_property_is_reported_once_for_a_crawl_and_without_its_value(tmp_path, caplog):
    for more in ({}, {}, {"mapreduce.job.reduces": 2}, {}):
        Store.open(tmp_path, {"ftp.password": "hunter2", **more}, create=True)

    assert [message.rpartition(": ")[2] for message in caplog.messages] == ["ftp.password.", "mapreduce.job.reduces."]


def test_the_value_saved_last_holds_under_either_of_its_names(tmp_path):
    (file := tmp_path / "cobnut.toml").write_text("scoring.depth.max = 9")

    for given, depth in [({"crawl.depth": 5}, 5), ({"scoring.depth.max": "3"}, 2), ({"crawl.depth": 4}, 4)]:
        save_settings(file, {**given, "mapreduce.job.reduces": "2"})
        found = read_configuration(file)
        assert (found.settings.urls.max_depth, found.ignored) == (depth, {})
