"""Parses a part in a process of its own, and replaces that process whenever a document is the death of it."""

import os
import resource
import signal
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

import psutil

from cobnut.pipeline.errors import CobnutError
from cobnut.pipeline.execution.interfaces import Watch
from cobnut.pipeline.execution.messages import Counts, Failed
from cobnut.pipeline.execution.process import WorkerDiedError, WorkerProcess
from cobnut.pipeline.parse.content import read_content_part
from cobnut.pipeline.parse.journal import Death, Journal, Step, read_journal, record_death
from cobnut.pipeline.parse.known import KnownMembers
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.parse.walk import Walk
from cobnut.pipeline.settings import Settings

_CHECK_SECONDS = 0.05
_idle: SimpleQueue[WorkerProcess] = SimpleQueue()  # Kept between parts, since starting one costs as much as 200 pages.


@dataclass(frozen=True)
class Job:
    content: Path
    known: Path
    journal: Path
    settings: Settings


class _KilledError(Exception):
    def __init__(self, status: ParseStatus, reason: str, *, is_certain: bool = False) -> None:
        self.status, self.reason, self.is_certain = status, reason, is_certain


def fill_journal(job: Job, watch: Watch) -> bool:
    """Returns whether the journal is complete, which it is unless the watch asks to stop."""
    suspect: Step | None = None
    blamed: set[Step | None] = {None}
    while True:
        try:
            return _run(job, watch)
        except _KilledError as killed:
            step = _last_step(job.journal)
            # A crash or a lack of memory may be due to an earlier document or to the machine, so it must happen twice.
            if step and step not in blamed and (killed.is_certain or step == suspect):
                record_death(job.journal, Death(step, killed.status, killed.reason))
                blamed.add(step)
            elif step == suspect and step in blamed:
                raise CobnutError(f"Parsing cannot go on in {job.content}: {killed.reason}.") from None
            suspect = step


def _run(job: Job, watch: Watch) -> bool:
    sandbox = _sandbox()
    is_reusable = False
    try:
        sandbox.start(_parse_part, job)
        while not watch.stopping:
            if _memory(sandbox) > job.settings.parse.memory_mb * 2**20:
                raise _KilledError(ParseStatus.TOO_LARGE, "parsing needs too much memory (parser.memory.limit.mb)")
            if not sandbox.connection.poll(_CHECK_SECONDS):
                continue
            message = sandbox.receive()
            if isinstance(message, Failed):
                raise message.error
            if not isinstance(message, Counts):
                is_reusable = True
                break
            for name, amount in message.amounts.items():
                watch.count(name, amount)
    except WorkerDiedError as death:
        if death.status == -signal.SIGALRM:
            raise _KilledError(ParseStatus.FAILED, "parsing took too long (parser.timeout)", is_certain=True) from None
        raise _KilledError(ParseStatus.FAILED, f"the parser crashed ({death})") from None
    finally:
        if is_reusable:
            _idle.put(sandbox)
        else:
            sandbox.kill()
    return is_reusable


def _sandbox() -> WorkerProcess:
    try:
        return _idle.get_nowait()
    except Empty:
        return WorkerProcess()


def _memory(sandbox: WorkerProcess) -> int:
    """What it really holds. A limit on address space would count what Arrow only reserves, and macOS has none."""
    with suppress(psutil.Error):
        return int(psutil.Process(sandbox.pid).memory_info().rss)
    return 0


def _last_step(journal: Path) -> Step | None:
    step = None
    for record, _ in read_journal(journal):
        step = record if isinstance(record, Step) else step
    return step


def _parse_part(job: Job, watch: Watch) -> None:
    """This is what runs in the sandbox."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not os.environ.get("COBNUT_DEBUG"):  # Libraries grumble about bad files, and quote them.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stderr.fileno())
    known = KnownMembers(job.known)
    with closing(Journal(job.journal, job.settings.parse.timeout)) as journal:
        for content in read_content_part(job.content):
            if (content.entry, content.url) not in journal.done:
                Walk(content, known.of(content.url), journal, job.settings, job.journal.parent).run()
                watch.count("parsed")
