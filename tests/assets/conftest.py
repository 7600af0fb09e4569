import warnings
from contextlib import closing

import pytest

from cobnut.pipeline.execution.local import LocalExecutor
from support.operating import Operator


@pytest.fixture
def operator(tmp_path, executor, monkeypatch):
    """Its runs share the session's workers, which saves starting some for each."""
    warnings.filterwarnings("ignore", "Parameter `owners`")  # As the definitions do; pytest resets that.
    real_map = LocalExecutor.map
    monkeypatch.setattr(LocalExecutor, "map", lambda _, *call: real_map(executor, *call))
    monkeypatch.setattr(LocalExecutor, "warm_up", lambda *_: None)
    with closing(Operator(tmp_path / "crawl")) as operator:
        yield operator
