"""The fixed cost of a round: a chain of pages, one a round, beside an empty Dagster run of as many steps."""

import statistics
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import dagster as dg
from measuring import COBNUT, report
from servers import served

from cobnut.assets.jobs import ASSETS

ROUNDS = 200


def rounds(work: Path) -> None:
    (site := work / "site").mkdir()
    names = ["index", *("".join("abcdefghij"[int(digit)] for digit in str(n)) for n in range(ROUNDS - 1)), "index"]
    for name, following in pairwise(names):
        (site / f"{name}.html").write_text(f'<p>{f"{name} " * 300}<a href="{following}.html">next</a>')
    with served([site], work) as seeds:
        command = [COBNUT, "crawl", "--seeds", seeds, "--dir", work / "crawl", "--delay", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as crawl:
            ends = {line.partition(":")[0]: time.perf_counter() for line in crawl.stderr if line.startswith("Round")}
    costs = [after - before for before, after in pairwise(ends.values())]
    empty = _empty_run(work / "empty")
    for name, sample in (("Rounds 2 to 11", costs[:10]), (f"Rounds {len(ends) - 9} to {len(ends)}", costs[-10:])):
        report(f"{name}, median", f"{statistics.median(sample):.2f} s", f"an empty Dagster run: {empty:.2f} s")


def _empty_run(home: Path) -> float:
    """The same graph with nothing in it, on an instance as Dagster makes it."""

    def hollow(real: dg.AssetsDefinition) -> dg.AssetsDefinition:
        specs = [dg.AssetSpec(spec.key, deps=[dep.asset_key for dep in spec.deps]) for spec in real.specs]
        return dg.multi_asset(name=real.op.name, specs=specs)(lambda: None)

    assets, seconds = [hollow(real) for real in ASSETS if real.partitions_def], []
    home.mkdir()
    with dg.DagsterInstance.local_temp(str(home), overrides={"telemetry": {"enabled": False}}) as instance:
        for _ in range(7):
            started = time.perf_counter()
            dg.materialize(
                assets, instance=instance, run_config={"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
            )
            seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)
