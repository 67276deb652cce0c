"""Who is in each seat, and what has been saved for them."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from tailrace_engine.core.inputs import Profile
from tailrace_engine.core.system import Phase, System, Tick, WorldError
from tailrace_engine.features.saves.saved_data import SavedData
from tailrace_runtime.arrays import Arrays, bytes_array

_SAVED = TypeAdapter(tuple[dict[int, tuple[str, str]], dict[str, dict[str, str]]])
_NOBODY = "", ""


@dataclass(frozen=True)
class SavedValue:
    """A change to a user's saved data, for the host to store."""

    user: str
    key: str
    text: str | None
    """JSON, or None if the key was deleted."""


def default_name(seat: int) -> str:
    return f"Player {seat}"


class Profiles(System):
    """The players' names, users and saved data. Two seats of one user share their data."""

    name = "profiles"
    phase = Phase.EXTRACT  # after every hook

    def __init__(self) -> None:
        self.changes: list[SavedValue] = []
        """Those of the last tick. They are not state."""
        self._seated: dict[int, tuple[str, str]] = {}
        """Each seat's name and user, if it has either."""
        self._data: dict[str | int, SavedData] = {}
        """By user, or by seat for a player who has none."""

    def enter(self, seat: int, profile: Profile) -> None:
        self._seated[seat] = profile.name, profile.user
        # What the world has of this user is newer than what the host has read.
        if profile.user and profile.user not in self._data:
            self._data[profile.user] = SavedData(profile.saved)

    def leave(self, seat: int) -> None:
        self._seated.pop(seat, None)
        self._data.pop(seat, None)

    def rename(self, seat: int, name: str) -> None:
        self._seated[seat] = name, self._seated.get(seat, _NOBODY)[1]

    def name_of(self, seat: int) -> str:
        return self._seated.get(seat, _NOBODY)[0] or default_name(seat)

    def user_of(self, seat: int) -> str | None:
        return self._seated.get(seat, _NOBODY)[1] or None

    def data_of(self, seat: int) -> SavedData:
        if (owner := self.user_of(seat) or seat) not in self._data:
            self._data[owner] = SavedData({})
        return self._data[owner]

    def step(self, tick: Tick) -> None:
        self.changes = []
        if not self._data:
            return
        present = {user for _, user in self._seated.values()}
        for owner, data in list(self._data.items()):
            try:
                changes = data.take_changes()
            except ValueError as error:
                raise WorldError(str(error)) from None
            if isinstance(owner, str):
                self.changes += (SavedValue(owner, key, text) for key, text in changes.items())
                if owner not in present:
                    del self._data[owner]

    def save(self) -> Arrays:
        # A seat's key starts with a character that no user has.
        data = {
            owner if isinstance(owner, str) else f"\n{owner}": dict(sorted(item.texts.items()))
            for owner, item in self._data.items()
            if item.texts or isinstance(owner, str)
        }
        if not (self._seated or data):
            return {}
        state = dict(sorted(self._seated.items())), dict(sorted(data.items()))
        return {"state": bytes_array(_SAVED.dump_json(state))}

    def load(self, saved: Arrays) -> None:
        self._seated, data = _SAVED.validate_json(saved["state"].tobytes()) if saved else ({}, {})
        self._data = {
            int(key) if key.startswith("\n") else key: SavedData(texts)
            for key, texts in data.items()
        }
