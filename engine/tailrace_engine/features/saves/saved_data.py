"""One user's saved data, as the dict that scripts get."""

import json
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import numpy as np

from tailrace_scene.core import limits
from tailrace_scene.features.saves.limits import SAVED_BYTES_MAX, SAVED_KEYS_MAX


class SavedData(MutableMapping[str, Any]):
    """Holds each value as JSON text, so that it reads the same now as in any later session.

    A list or a dict that a script has read stays open until the tick ends, so that changing it in
    place counts as a write.
    """

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = dict(texts)
        self._open: dict[str, object] = {}
        self._changed: dict[str, None] = {}

    def __getitem__(self, key: str) -> Any:
        if key in self._open:
            return self._open[key]
        value = json.loads(self.texts[key])
        if isinstance(value, list | dict):
            self._open[key] = value
        return value

    def __setitem__(self, key: str, value: object) -> None:
        if not (isinstance(key, str) and 0 < len(key) <= limits.NAME_LENGTH_MAX):
            raise ValueError(
                f"a key of saved data is text of 1 to {limits.NAME_LENGTH_MAX} characters, "
                f"not {key!r:.60}"
            )
        self._write(key, value)
        if self._open.get(key) is not value:
            self._open.pop(key, None)

    def __delitem__(self, key: str) -> None:
        del self.texts[key]
        self._open.pop(key, None)
        self._changed[key] = None

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.texts))  # as the order of writing is not stored

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return repr(dict(self))

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self.texts:
            self[key] = default
        return self[key]  # the open value, where the base class would give `default` itself

    def take_changes(self) -> dict[str, str | None]:
        """Close the open values. Returns each changed key's JSON, or None if it was deleted."""
        if not (self._open or self._changed):
            return {}
        opened, self._open = self._open, {}
        for key, value in opened.items():
            self._write(key, value)
        changed, self._changed = self._changed, {}
        return {key: self.texts.get(key) for key in changed}

    def _write(self, key: str, value: object) -> None:
        text, before = _as_json(key, value), self.texts.get(key)
        if text == before:
            return
        if before is None and len(self.texts) >= SAVED_KEYS_MAX:
            raise ValueError(f"a player's saved data has at most {SAVED_KEYS_MAX} keys")
        # Two sessions' writes together may have passed the limit. It can then only shrink.
        if before is None or len(text.encode()) > len(before.encode()):
            size = sum(len((k + v).encode()) for k, v in {**self.texts, key: text}.items())
            if size > SAVED_BYTES_MAX:
                raise ValueError(
                    f'with "{key}", a player\'s saved data would have {size:,} bytes of JSON; '
                    f"the limit is {SAVED_BYTES_MAX:,}"
                )
        self.texts[key] = text
        self._changed[key] = None


def _as_json(key: str, value: object) -> str:
    try:
        text = json.dumps(
            value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_listed
        )
        (key + text).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"the saved value {key!r} must be plain data: {error}") from None
    _check_keys(key, value)
    return text


def _check_keys(key: str, value: object) -> None:
    """JSON would turn the key 3 into "3", which the script would then not find."""
    if isinstance(value, dict):
        for inner in value:
            if not isinstance(inner, str):
                raise ValueError(f"the saved value {key!r} has the key {inner!r:.60}; use text")
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _check_keys(key, item)


def _listed(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"JSON has no {type(value).__name__.removesuffix('Handle')}")
