"""Settings for parsers and sub-crawlers."""

from dataclasses import dataclass

from cobnut.pipeline.settings.option import option


@dataclass(frozen=True)
class ParseSettings:
    timeout: float = option("parser.timeout", 60.0, "Seconds that one document may take to parse.", minimum=0)
