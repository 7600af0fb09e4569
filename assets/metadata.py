"""Turns a stage's report into what a materialization shows."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import dagster as dg


def materialized(report: Any, path: Path, asset: str | None = None) -> dg.MaterializeResult[None]:
    """`report` is a dataclass, or None from a stage that has nothing to tell."""
    metadata = {"path": dg.MetadataValue.path(path), **(asdict(report) if report else {})}
    return dg.MaterializeResult(asset_key=asset, metadata=metadata)
