"""Kills an unchanged `cobnut crawl`, or fills its disk, at planned points. Python runs this as each process starts.

Every operation on a file, by the crawl or by one of its workers, has an address: the stage that the crawl is in, the
number of segments on disk, and how many operations there have been under those two. Unlike a time, an address means
the same on a loaded machine. The processes share their counts through the folder that SABOTEUR names.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

# The innermost of these functions that is running says which stage the crawl is in.
STAGES = {
    "run_crawl": "set-up",
    "inject": "inject",
    "generate": "generate",
    "SegmentRunner.__call__": "Dagster",
    "fetch": "fetch",
    "parse_unsorted": "parse",
    "sort_parsed": "sort",
    "split_parsed": "split",
    "updatedb": "updatedb",
    "invertlinks": "invertlinks",
    "dedup": "dedup",
    "index_segment": "index",
    "merge_index": "merge index",
    "finish_index": "finish index",
    "Draft.rewrite": "compact index",
    "merge_segments": "compact segments",
    "prune": "prune",
}
OPERATIONS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "fcntl.flock", "sqlite3.connect"}
MOST_BLOCKS = 16_384  # It never fills a disk of more than 64 MiB.
WIDTH = max(map(len, STAGES.values()))


class Saboteur:
    def __init__(self, folder):
        self.folder, self.plan = folder, json.loads((folder / "plan.json").read_text())
        self.crawl = int(os.environ.setdefault("SABOTEUR_CRAWL", str(os.getpid())))
        self.is_worker = self.crawl != os.getpid()
        self.board = os.open(folder / "stage", os.O_RDWR | os.O_CREAT)  # Where the crawl shows its workers the stage.
        self.append("processes", f"{os.getpid()}\n")

    def start(self):
        sys.addaudithook(self.notice)
        if not self.is_worker:
            threading.Thread(target=self.keep_board, daemon=True).start()

    def keep_board(self):
        while True:
            os.pwrite(self.board, self.stage().ljust(WIDTH).encode(), 0)
            time.sleep(0.005)

    def stage(self):
        if self.is_worker:
            return os.pread(self.board, WIDTH, 0).decode().strip()
        frame = sys._current_frames().get(threading.main_thread().ident)
        while frame:
            if frame.f_code.co_qualname in STAGES and frame.f_globals["__name__"].startswith("cobnut."):
                return STAGES[frame.f_code.co_qualname]
            frame = frame.f_back
        return ""

    def notice(self, event, arguments):
        if event not in OPERATIONS or (event == "open" and not self.is_work(str(arguments[0]))):
            return
        if stage := self.stage():
            segments = os.listdir(self.plan["segments"]) if os.access(self.plan["segments"], os.F_OK) else ()  # noqa: PTH208
            place = f"{stage}@{sum(map(str.isdigit, segments))}"
            if aim := self.plan["aims"].get(f"{place}#{self.append(place, '.')}"):
                self.strike_after(**aim)

    def is_work(self, path):
        return path.endswith(".sql") or path.startswith(self.plan["crawl"])

    def strike_after(self, seconds, target):
        if seconds:  # So that blows also fall within DuckDB, Arrow and SQLite.
            timer = threading.Timer(seconds, self.strike, [target])
            timer.daemon = True
            timer.start()
        else:
            self.strike(target)

    def strike(self, target):
        target = "crawl" if target == "worker" and not self.is_worker else target
        self.append("blows", json.dumps({"stage": self.stage(), "target": target, "at": time.time()}) + "\n")
        if target == "disk":
            with suppress(OSError), Path(self.plan["filler"]).open("ab", buffering=0) as filler:
                filler.writelines([bytes(4096)] * MOST_BLOCKS)
        else:
            os.kill(self.crawl if target == "crawl" else os.getpid(), signal.SIGKILL)

    def append(self, name, text):
        """Returns the file's new size."""
        with (self.folder / name).open("ab", buffering=0) as file:
            file.write(text.encode())
            return file.tell()


if "SABOTEUR" in os.environ:
    Saboteur(Path(os.environ["SABOTEUR"])).start()
