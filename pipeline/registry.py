"""Finds the installed plugins and gathers what they offer."""

from __future__ import annotations

import hashlib
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, TypeVar

import pluggy

from cobnut.pipeline import hooks
from cobnut.pipeline.errors import CobnutError

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from cobnut.pipeline.settings import Settings

T = TypeVar("T")


def provided(hook: Callable[[Settings], Iterable[T]], settings: Settings) -> list[T]:
    """All that the plugins return for one hook, as in `provided(hooks.parsers, settings)`."""
    offers = getattr(plugin_manager().hook, hook.__name__)(settings=settings)
    return [item for offer in offers for item in offer]


@cache
def plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("cobnut")
    manager.add_hookspecs(hooks)
    # pluggy calls the last registered first, which lets other packages go before the built-in plugins.
    for entry in sorted(entry_points(group="cobnut"), key=lambda e: (not e.module.startswith("cobnut."), e.name)):
        try:
            manager.register(entry.load(), name=entry.value)
            manager.check_pending()
        except Exception as error:
            raise CobnutError(f"The plugin {entry.name} ({entry.value}) cannot be loaded: {error}") from error
    return manager


def rules_digest(settings_group: object) -> str:
    """Changes when one of these settings does, or the set of installed plugins."""
    plugins = sorted(name for name, _ in plugin_manager().list_name_plugin())
    return hashlib.sha256(repr((settings_group, plugins)).encode()).hexdigest()
