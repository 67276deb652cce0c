"""The logs that calls and streams have open on a running world."""

import contextlib
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Followers(Generic[T]):
    """The event loop adds and removes logs while a world's thread fills them, with no lock."""

    def __init__(self) -> None:
        self.logs: tuple[T, ...] = ()

    @contextlib.contextmanager
    def following(self, log: T) -> Iterator[T]:
        self.logs += (log,)
        try:
            yield log
        finally:
            self.logs = tuple(other for other in self.logs if other is not log)
