"""Declares one setting, and turns what a user typed into its value."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, Literal, TypeVar, get_args, get_origin

from cobnut.pipeline.errors import CobnutError

T = TypeVar("T")

Table = tuple[tuple[str, str], ...]
"""The value of a family of settings such as `plugin.*`: pairs of what stands for the star, and its text."""

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_JAVA_ENDING = re.compile(r"(?<=\d)(\.0[fd]?|[fd])$")  # Nutch's own files have 60.0 for 60, and 0.5f.


@dataclass(frozen=True)
class RuleText:
    """The content of one of Nutch's rule files. Settings hold it, so that an edit counts as a change of settings."""

    name: str = ""  # Of the file or setting, for the reason given with a refusal.
    text: str = ""

    def __bool__(self) -> bool:
        """Whether it was given at all. A file without rules is not the same as none."""
        return bool(self.name)


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    minimum: float | None
    separator: str | None
    check: Callable[[Any], object] | None
    is_secret: bool

    def convert(self, value: object, kind: Any) -> object:
        """A typed or TOML value as `kind`. Raises CobnutError if it is not one."""
        try:
            converted = self._convert(value, kind)
            if self.check:
                self.check(converted)
        except ValueError as error:
            raise CobnutError(f"Bad value for {self.name}: {error}") from None
        return converted

    def _convert(self, value: object, kind: Any) -> object:
        if kind == Table:
            return value
        if get_origin(kind) is tuple:
            return self._list(value)
        if kind is RuleText:
            return self._rules(value)
        if value is None or isinstance(value, list | tuple):
            raise ValueError("it takes one value")
        text = str(value).strip()
        if kind is bool:
            return _choose(text, _TRUTH, "true or false")
        if get_origin(kind) is Literal:
            choices = get_args(kind)
            return _choose(text, {choice.lower(): choice for choice in choices}, f"one of {', '.join(choices)}")
        return text if kind is str else self._number(text, kind)

    def _list(self, value: object) -> tuple[str, ...]:
        if isinstance(value, list | tuple):
            return tuple(map(str, value))
        items = map(str.strip, str(value).split(self.separator)) if self.separator else [str(value)]
        return tuple(filter(None, items))

    def _rules(self, value: object) -> RuleText:
        if isinstance(value, RuleText):
            return value
        text = "\n".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        return RuleText(self.name, text) if text.strip() else RuleText()

    def _number(self, text: str, kind: type[int] | type[float]) -> float:
        try:
            number = kind(_JAVA_ENDING.sub("", text))
        except ValueError:
            raise ValueError(f"{text!r} is not a {'whole number' if kind is int else 'number'}") from None
        if not (abs(number) < 2**53 and isfinite(number)):
            raise ValueError(f"{text} is too large")
        if self.minimum is not None and number < self.minimum:
            raise ValueError(f"{text} is less than {self.minimum}")
        return number


def _choose(text: str, choices: dict[str, T], expected: str) -> T:
    if text.lower() not in choices:
        raise ValueError(f"{text!r} is not {expected}")
    return choices[text.lower()]


def option(
    name: str,
    default: T,
    help: str,
    *,
    minimum: float | None = None,
    separator: str | None = ",",
    check: Callable[[Any], object] | None = None,
    is_secret: bool = False,
) -> T:
    """A dataclass field that users set by `name`. `check` raises ValueError for a value that makes no sense.

    Its type is bool, int, float, str, a Literal, `tuple[str, ...]`, RuleText, or `Table` if the name ends in `.*`.
    """
    return field(default=default, metadata={"option": Option(name, help, minimum, separator, check, is_secret)})
