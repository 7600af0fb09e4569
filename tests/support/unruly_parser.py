"""A plugin whose parser and sub-crawler misbehave as the file tells them to."""

import ctypes
import os
import time
from io import BytesIO
from pathlib import Path

from cobnut.pipeline.hooks import hookimpl
from cobnut.pipeline.parse.interfaces import Member, Parsed


class PanicError(BaseException):
    pass


def act(order):
    match order.split():
        case ["hang"]:
            ctypes.PyDLL(None).sleep(600)  # In native code, and holding the GIL.
        case ["crash"]:
            ctypes.string_at(0)
        case ["crash-once", marker] if not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        case ["swell"]:
            hoard = b"x" * 400 * 2**20
            time.sleep(len(hoard))
        case ["panic"]:
            raise PanicError("at\nline 1")
        case ["mangle"]:
            return "nul\0and\ud800half"
    return order


class Parser:
    content_types = ("application/pdf",)

    def parse(self, source):
        text = act(source.stream.read().decode().removeprefix("%PDF-"))
        return Parsed(text=text, title=text, headings=[text], metadata={text: text})


class SubCrawler:
    content_types = ("application/x-lines",)

    def members(self, source):
        for line in source.stream.read().decode().splitlines():
            yield Member(f"{act(line)}.txt", lambda line=line: BytesIO(line.encode()))


@hookimpl
def parsers():
    return [Parser()]


@hookimpl
def sub_crawlers():
    return [SubCrawler()]


@hookimpl
def parse_filters():
    def sign(source, parsed):
        parsed.author = f"filter of {source.name}"
        return parsed

    return [sign]
