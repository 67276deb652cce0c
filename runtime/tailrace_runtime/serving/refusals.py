"""A line in the log for each call or request that is refused."""

import logging
import time

from tailrace.contract.errors import (
    Error,
    InvalidArgument,
    PermissionDenied,
    ResourceExhausted,
    Unauthenticated,
)

log = logging.getLogger(__name__)

_REFUSALS = InvalidArgument, PermissionDenied, ResourceExhausted, Unauthenticated
_LINES_PER_SECOND_MAX = 50  # or a stranger could fill the disk
_CAUSE_LENGTH_MAX = 300


class _Allowance:
    def __init__(self) -> None:
        self._second = self._count = 0

    def take(self) -> bool:
        if (second := int(time.monotonic())) != self._second:
            if (over := self._count - _LINES_PER_SECOND_MAX) > 0:
                log.info("refused %d more within a second", over)
            self._second, self._count = second, 0
        self._count += 1
        return self._count <= _LINES_PER_SECOND_MAX


_ALLOWANCE = _Allowance()


def log_refusal(what: str, error: Error) -> None:
    """The cause may quote its caller, so it is escaped onto one line."""
    if isinstance(error, _REFUSALS) and _ALLOWANCE.take():
        log.info("refused %s: %s %r", what, error.code.name, str(error)[:_CAUSE_LENGTH_MAX])
