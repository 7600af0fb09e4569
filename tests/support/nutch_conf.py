"""Writes Nutch conf folders."""

from xml.sax.saxutils import escape

from cobnut.pipeline.settings.file import read_configuration


def site_xml(properties):
    items = (
        f"  <property>\n    <name>{name}</name>\n    <value>{escape(str(value))}</value>\n  </property>\n"
        for name, value in properties.items()
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<configuration>\n{"".join(items)}</configuration>\n'


def normalize_xml(*rules):
    items = (
        f"<regex><pattern>{escape(pattern)}</pattern><substitution>{escape(new)}</substitution></regex>\n"
        for pattern, new in rules
    )
    return f"<regex-normalize>\n{''.join(items)}</regex-normalize>\n"


def write_conf(folder, files=None, properties=None):
    folder.mkdir(exist_ok=True)
    site = {"nutch-site.xml": site_xml(properties)} if properties else {}
    for name, content in {**site, **(files or {})}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def configured(tmp_path, files=None, properties=None, overrides=None):
    """The configuration of a crawl in `tmp_path` under a conf folder of these files and properties."""
    folder = write_conf(tmp_path / "conf", files, properties)
    return read_configuration(tmp_path / "cobnut.toml", {"nutch.conf.dir": folder, **(overrides or {})})
