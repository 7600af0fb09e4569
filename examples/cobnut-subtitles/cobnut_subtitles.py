"""Makes WebVTT subtitles searchable. `-D plugin.subtitles.languages=en,de` skips files such as talk.fr.vtt."""

import html
import re

from cobnut.pipeline.hooks import hookimpl
from cobnut.pipeline.parse.interfaces import Parsed, Parser, Source, UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.settings import Settings
from cobnut.pipeline.urls.interfaces import Rejected, UrlFilter

_CUE = re.compile(r"-->.*\n((?:.+\n?)*)")  # The lines that follow a cue's times.
_TAG = re.compile(r"<[^<>]*>")
_LANGUAGE = re.compile(r"\.([a-z]{2})\.vtt$")


class SubtitleParser:
    content_types = ("text/vtt",)

    def parse(self, source: Source) -> Parsed:
        heading, *lines = source.stream.read().decode("utf-8-sig", errors="replace").splitlines() or [""]
        if not heading.startswith("WEBVTT"):
            raise UnreadableError(ParseStatus.FAILED, "not WebVTT")
        speech = "".join(_CUE.findall("\n".join(lines)))
        return Parsed(title=heading.removeprefix("WEBVTT").strip(" -"), text=html.unescape(_TAG.sub("", speech)))


@hookimpl
def parsers() -> list[Parser]:
    return [SubtitleParser()]


@hookimpl
def url_filters(settings: Settings) -> list[UrlFilter]:
    wanted = re.findall(r"\w+", dict(settings.runtime.plugin).get("subtitles.languages", ""))

    def check(url: str) -> Rejected | None:
        if (language := _LANGUAGE.search(url)) and language[1] not in wanted:
            return Rejected("subtitles in another language (plugin.subtitles.languages)")
        return None

    return [check] if wanted else []
