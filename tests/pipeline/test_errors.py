import errno
import os
import pickle
from pathlib import Path

import pytest

from cobnut.pipeline.errors import DamagedFileError, explained


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "file"), "Free some disk"),
        (ValueError(f"An IO error occurred: '{os.strerror(errno.ENOSPC)} (os error 28)'"), "Free some disk"),
        (OSError(errno.EACCES, os.strerror(errno.EACCES), "file"), "Check the permissions"),
        (DamagedFileError(Path("file"), "cut short"), "cobnut check --repair"),
    ],
)
def test_an_error_of_the_machine_gets_its_remedy_even_from_a_worker(error, remedy):
    assert remedy in explained(pickle.loads(pickle.dumps(error)))


def test_a_fault_of_our_own_keeps_its_traceback():
    assert explained(KeyError("oops")) is None
