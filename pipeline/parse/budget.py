"""How much one fetched file may unpack, at all depths together."""

from cobnut.pipeline.parse.interfaces import UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.settings.parse import ParseSettings

MAX_DEATHS = 20  # Each costs up to a deadline, and a new pass over the archive.


class Budget:
    """Each method raises UnreadableError once a limit is passed."""

    def __init__(self, settings: ParseSettings, deaths: int) -> None:
        self._settings = settings
        self._deaths = deaths
        self._members = 0
        self._bytes = 0

    def admit_member(self, depth: int) -> None:
        self._members += 1
        _refuse_if(depth > self._settings.max_depth, "archives nested too deeply (subcrawler.max.depth)")
        _refuse_if(self._members > self._settings.max_members, "too many members (subcrawler.max.members)")
        self.check_room(0)
        if self._deaths >= MAX_DEATHS:
            raise UnreadableError(ParseStatus.FAILED, f"given up after {MAX_DEATHS} members hung or crashed the parser")

    def spend(self, size: int) -> None:
        self._bytes += size
        self.check_room(0)

    def check_room(self, size: int) -> None:
        _refuse_if(self._bytes + size > self._settings.max_unpacked, "too much to unpack (subcrawler.max.bytes)")

    def check_document(self, size: int) -> None:
        _refuse_if(size > self._settings.max_member_size, "member too large (subcrawler.max.member.bytes)")


def _refuse_if(is_past_limit: bool, reason: str) -> None:
    if is_past_limit:
        raise UnreadableError(ParseStatus.TOO_LARGE, reason)
