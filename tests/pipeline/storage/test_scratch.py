import subprocess
import sys

from cobnut.pipeline.storage.scratch import scratch_folder


def test_only_the_folders_of_this_machines_dead_processes_are_swept(tmp_path):
    script = "import pathlib; from cobnut.pipeline.storage.scratch import *; scratch_path(pathlib.Path()).mkdir()"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    [dead] = tmp_path.iterdir()
    (foreign := dead.with_name(dead.name.replace("scratch-", "scratch-0"))).mkdir()

    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert set(tmp_path.iterdir()) == {foreign, first, second}

    assert list(tmp_path.iterdir()) == [foreign]
