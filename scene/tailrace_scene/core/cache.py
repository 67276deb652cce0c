"""How cachetools' caches are set up here, where their bound is in bytes."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache, cached

P = ParamSpec("P")
T = TypeVar("T")


class SizedCache(LRUCache[Hashable, tuple[Any, int]]):
    """See `sized_cache`."""

    def __init__(self, bytes_max: int) -> None:
        super().__init__(bytes_max, lambda entry: min(entry[1], bytes_max))
        self.lock = threading.Lock()

    def make_room(self, size_bytes: int) -> None:
        """Evicts now what an entry of this size would, so that the two are never held at once."""
        with self.lock:
            while self and self.currsize + size_bytes > self.maxsize:
                self.popitem()


def sized_cache(bytes_max: int) -> SizedCache:
    """A cache bounded in bytes. An entry is a value, and the bytes that it and its key keep alive.

    One that is over the bound stays until the next comes, where cachetools would refuse it.
    """
    return SizedCache(bytes_max)


def cached_in(
    cache: SizedCache, key: Callable[..., Hashable]
) -> Callable[[Callable[P, tuple[T, int]]], Callable[P, T]]:
    """Memoises a function that returns a cache entry.

    Callers get the value, and may be on any thread.
    """

    def decorate(function: Callable[P, tuple[T, int]]) -> Callable[P, T]:
        entry_of = cached(cache, key, cache.lock)(function)

        @functools.wraps(function)
        def value_of(*arguments: P.args, **keywords: P.kwargs) -> T:
            return entry_of(*arguments, **keywords)[0]

        return value_of

    return decorate
