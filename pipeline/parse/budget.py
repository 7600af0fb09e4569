"""How much one fetched file may unpack, at all depths together."""

from cobnut.pipeline.parse.interfaces import UnreadableError
from cobnut.pipeline.parse.records import ParseStatus
from cobnut.pipeline.settings.parse import MB, ParseSettings

MAX_DEATHS = 20  # Each costs up to a deadline, and a new pass over the archive.
MAX_MISFITS = 100  # A few members too large for the limit cost only themselves. A bomb has millions.
ALWAYS_ALLOWED_BYTES = 256 * MB  # Whatever the ratio.


class Budget:
    """Each method raises UnreadableError once a limit is passed."""

    def __init__(self, settings: ParseSettings, packed_size: int, deaths: int) -> None:
        self._settings = settings
        self._deaths = deaths
        self._members = self._misfits = 0
        self._room, self._why_no_room = min(
            (settings.max_unpacked, "too much to unpack (subcrawler.max.bytes)"),
            (
                max(settings.max_ratio * packed_size, ALWAYS_ALLOWED_BYTES),
                "a decompression bomb (subcrawler.max.ratio)",
            ),
        )

    def admit_member(self, depth: int) -> None:
        self._members += 1
        _refuse_if(depth > self._settings.max_depth, "archives nested too deeply (subcrawler.max.depth)")
        _refuse_if(self._members > self._settings.max_members, "too many members (subcrawler.max.members)")
        _refuse_if(self._room < 0 or self._misfits >= MAX_MISFITS, self._why_no_room)
        if self._deaths >= MAX_DEATHS:
            raise UnreadableError(ParseStatus.FAILED, f"given up after {MAX_DEATHS} members hung or crashed the parser")

    def check_claim(self, size: int) -> None:
        """Refuse a member by the size that it claims, which costs nothing."""
        self._misfits += size > self._room
        _refuse_if(size > self._room, self._why_no_room)

    def check_document(self, size: int) -> None:
        _refuse_if(size > self._settings.max_member_size, "member too large (subcrawler.max.member.bytes)")

    def spend(self, size: int) -> None:
        self._room -= size
        _refuse_if(self._room < 0, self._why_no_room)


def _refuse_if(is_past_limit: bool, reason: str) -> None:
    if is_past_limit:
        raise UnreadableError(ParseStatus.TOO_LARGE, reason)
