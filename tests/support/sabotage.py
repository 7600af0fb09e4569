"""Runs `cobnut crawl` under the saboteur, again and again until it ends in order."""

import json
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from support.command import cobnut
from support.waiting import wait_until

SEED = int(os.environ.get("COBNUT_SEED", "0"))
_SABOTEUR = Path(__file__).with_name("saboteur")


@dataclass
class Attempts:
    blows: list[dict]  # The `stage`, the `target` and the time `at` which each fell.
    operations: dict[str, int]  # How many there were at each place, such as "fetch@2".


def stage_of(place):
    return place.partition("@")[0]


def aims_at(operations, count, targets, chance, blows):
    """One aim each in the `count` stages that have had the fewest `blows`."""
    stages, struck = sorted(set(map(stage_of, operations))), [blow["stage"] for blow in blows]
    chance.shuffle(stages)
    aims = {}
    for stage in sorted(stages, key=struck.count)[:count]:
        places = [place for place in operations if stage_of(place) == stage]
        [place] = chance.choices(places, [operations[place] for place in places])
        seconds = chance.choice([0, chance.uniform(0, 0.01), chance.uniform(0, 0.05)])
        seconds *= 4 if stage == "fetch" else 1  # Its requests pass without an operation.
        aims[f"{place}#{chance.randint(1, operations[place])}"] = {"seconds": seconds, "target": chance.choice(targets)}
    return aims


def crawl_to_the_end(folder, arguments, aims=None, *, when_full=None, is_refreshed=lambda: False):
    """`aims` gives for each address, such as "fetch@2#7", the `seconds` until a blow and its `target`.

    That is the "crawl", a "worker" (if the operation is one's) or the "disk". When a crawl fails on the full disk,
    `when_full` is given what it printed, and then room is made. A blow may fall after a refresh has ended, and then
    `--refresh` is left off, since it would rightly begin another.
    """
    aims, filler = aims or {}, folder.with_name("filler")
    with TemporaryDirectory() as name:
        shared = Path(name)
        plan = {"crawl": str(folder), "segments": str(folder / "segments"), "filler": str(filler), "aims": aims}
        (shared / "plan.json").write_text(json.dumps(plan))
        (shared / "blows").touch()
        (temporary := shared / "tmp").mkdir()
        paths = os.pathsep.join(filter(None, [str(_SABOTEUR), os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"SABOTEUR": name, "PYTHONPATH": paths, "TMPDIR": str(temporary)}

        for _ in range(len(aims) + 1):
            result = cobnut("crawl", *arguments, "--dir", folder, env=environment, check=False)
            _wait_for_orphans(shared / "processes")
            if result.returncode == 1 and filler.exists():
                when_full(result.stderr)
            elif result.returncode != -signal.SIGKILL:
                break
            filler.unlink(missing_ok=True)
            if is_refreshed():
                arguments = [each for each in arguments if each != "--refresh"]
        filler.unlink(missing_ok=True)
        assert result.returncode == 0, result.stderr
        # To find its folder, Python's tempfile writes and deletes a 4-byte file, and a kill can fall between the two.
        strays = [path for path in temporary.iterdir() if path.is_dir() or path.stat().st_size != 4]
        assert not strays, strays
        blows = list(map(json.loads, (shared / "blows").read_text().splitlines()))
        return Attempts(blows, {tally.name: tally.stat().st_size for tally in sorted(shared.glob("*@*"))})


def _wait_for_orphans(listing):
    pids = list(map(int, listing.read_text().split()))
    wait_until(lambda: not any(map(_is_alive, pids)), seconds=30)
    listing.write_text("")


def _is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
