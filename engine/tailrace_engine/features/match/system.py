"""What a world and its host agree on about the match as a whole."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from tailrace_engine.core.system import Phase, System
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene.features.match.model import ParamValue

_SAVED = TypeAdapter(tuple[dict[str, ParamValue], bool, str | None])


@dataclass(frozen=True)
class SessionParams:
    """A checked value for each of the scene's parameters."""

    values: Mapping[str, ParamValue]


class Match(System):
    """The session's parameters, whether new players may join, and the result once there is one."""

    name = "match"
    phase = Phase.BEGIN

    def __init__(self, params: SessionParams) -> None:
        self.params = dict(params.values)
        self.is_locked = False
        self.result: str | None = None
        """As JSON. A world that has one no longer changes."""

    def save(self) -> Arrays:
        state = self.params, self.is_locked, self.result
        return {} if state == ({}, False, None) else {"state": bytes_array(_SAVED.dump_json(state))}

    def load(self, saved: Arrays) -> None:
        self.is_locked, self.result = False, None
        if saved:
            self.params, self.is_locked, self.result = _SAVED.validate_json(
                saved["state"].tobytes()
            )
