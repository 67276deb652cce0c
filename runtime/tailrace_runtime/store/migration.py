"""The version of the data in Redis, and the move from format 1, whose keys had no tags."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from tailrace.contract.errors import FailedPrecondition
from tailrace_runtime.store.commands import PREFIX, Command

log = logging.getLogger(__name__)

FORMAT = 2

Run = Callable[[Command], Awaitable[Any]]

_FORMAT_KEY = f"{PREFIX}format"
_UNFINISHED = b"2, migrating"
_MIGRATION = Path(__file__).with_suffix(".lua").read_text()
_SILENCE_TRIES, _SILENCE_WAIT_S = 20, 0.2  # a process that was killed is listed for 3 s more


async def claim_format(run: Run, url: str) -> None:
    """Mark an empty Redis as ours, or bring older data up to date. Raises if it is newer.

    Each key moves in one atomic step, and the mark stays until all have. So any number of
    processes may do this at once, and the next one carries on after one that was interrupted.
    """
    stored: bytes | None = await run(("GET", _FORMAT_KEY))
    if stored is None:
        await run(("SET", _FORMAT_KEY, FORMAT, "NX"))
    elif stored in (b"1", _UNFINISHED):
        await _migrate(run, url)
    elif stored != b"%d" % FORMAT:
        newer = stored.decode().partition(",")[0]
        raise FailedPrecondition(f"{url} holds data from a newer Tailrace (format {newer})")


async def _migrate(run: Run, url: str) -> None:
    if "+cluster:" in url:
        raise FailedPrecondition(
            f"{url} holds data of format 1; start this release once on the single Redis that it "
            "came from, and import that afterwards"
        )
    for _ in range(_SILENCE_TRIES):
        if await run(("EVAL", _MIGRATION, 1, _FORMAT_KEY, "begin", _UNFINISHED)):
            break
        await asyncio.sleep(_SILENCE_WAIT_S)
    else:
        raise FailedPrecondition(
            f"servers of an earlier release are using {url}; stop them all, and then start this one"
        )
    log.info("moving the data in Redis from format 1 to format %d", FORMAT)
    # Assets come last, so that none seems unused for want of its users.
    for pattern in "[^{a]*", "a*":
        cursor = b"0"
        while True:
            scan = "EVAL", _MIGRATION, 1, _FORMAT_KEY, "scan", cursor, PREFIX + pattern
            cursor, keys = await run(scan)
            for old in keys:
                await run(("EVAL", _MIGRATION, 1, _FORMAT_KEY, "move", old))
            if cursor == b"0":
                break
    await run(("SET", _FORMAT_KEY, FORMAT))
