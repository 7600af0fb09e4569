"""Settings for where Nutch's configuration is, and which parts of it count."""

from dataclasses import dataclass
from typing import Literal

from cobnut.pipeline.settings.java import java_regex
from cobnut.pipeline.settings.option import option

CONF_DIR = "nutch.conf.dir"


def _check_plugins(pattern: str) -> None:
    if pattern:
        java_regex(pattern)


def _rule_file(name: str, default: str) -> str:
    return option(f"{name}.file", default, f"The file in the conf folder that fills `{name}.rules`.")


@dataclass(frozen=True)
class NutchSettings:
    folder: str = option(CONF_DIR, "", "A Nutch conf folder to read; `--conf` and `NUTCH_CONF_DIR` set it.")
    includes: str = option(
        "plugin.includes",
        "",
        "If given, only the Nutch plugins that match have their rules read.",
        check=_check_plugins,
    )
    excludes: str = option("plugin.excludes", "", "Nutch plugins whose rules are not read.", check=_check_plugins)

    stays_on_site: bool = option(
        "db.ignore.external.links",
        False,
        "If given, and crawl.scope is not: true keeps to the seeds' sites, and false goes anywhere.",
    )
    site_mode: Literal["byHost", "byDomain"] = option(
        "db.ignore.external.links.mode", "byHost", "What a site is for db.ignore.external.links."
    )

    regex_file: str = _rule_file("urlfilter.regex", "regex-urlfilter.txt")
    domain_file: str = _rule_file("urlfilter.domain", "domain-urlfilter.txt")
    denied_domain_file: str = _rule_file("urlfilter.domaindenylist", "domaindenylist-urlfilter.txt")
    prefix_file: str = _rule_file("urlfilter.prefix", "prefix-urlfilter.txt")
    suffix_file: str = _rule_file("urlfilter.suffix", "suffix-urlfilter.txt")
    rewrite_file: str = _rule_file("urlnormalizer.regex", "regex-normalize.xml")

    def names(self, plugin: str) -> bool:
        """Whether plugin.includes asks for one of Nutch's plugins."""
        return bool(self.includes and java_regex(self.includes).fullmatch(plugin))

    def allows(self, plugin: str) -> bool:
        is_excluded = self.excludes and java_regex(self.excludes).fullmatch(plugin)
        return (self.names(plugin) or not self.includes) and not is_excluded
