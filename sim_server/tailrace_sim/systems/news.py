"""Recent contacts and events. Scripts hear of the contacts here, and clients read both."""

from collections import deque
from dataclasses import dataclass
from functools import partial

from pydantic import TypeAdapter

from tailrace.script import Contact
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene import limits
from tailrace_scene.model.values import check_name
from tailrace_sim.physics.contacts import Touch
from tailrace_sim.scripting.checks import check_json
from tailrace_sim.scripting.entity import EntityHandle
from tailrace_sim.scripting.reach import Reach
from tailrace_sim.systems.game import Game
from tailrace_sim.systems.scripts import Scripts
from tailrace_sim.world.components import NO_ENTITY
from tailrace_sim.world.system import System, Tick


@dataclass(frozen=True)
class Event:
    number: int
    """Counts from 1."""
    tick: int
    name: str
    data: str
    player: int
    """0 for everyone."""


_SAVED = TypeAdapter(tuple[list[Event], list[Touch]])


class News(System):
    """It is state, so that a client misses nothing when the session moves to another server."""

    name = "news"

    def __init__(self, reach: Reach, scripts: Scripts, game: Game) -> None:
        self.events: deque[Event] = deque(maxlen=limits.EVENTS_KEPT)
        self.contacts: deque[Touch] = deque(maxlen=limits.EVENTS_KEPT)
        self._reach, self._scripts, self._game = reach, scripts, game

    @property
    def last_event(self) -> int:
        return self.events[-1].number if self.events else 0

    def emit(self, tick: int, name: str, data: object, player: int | None) -> None:
        text = check_json("an event's data", data)
        if len(text) > limits.EVENT_BYTES_MAX:
            raise ValueError(f"an event's data has at most {limits.EVENT_BYTES_MAX} bytes of JSON")
        if player is not None and not 1 <= player <= self._reach.scene.players:
            raise ValueError(f"there is no player {player}")
        self.events.append(
            Event(self.last_event + 1, tick, check_name(name), text, int(player or 0))
        )

    def step(self, tick: Tick) -> None:
        unheard = set()
        for touch in self._reach.physics.news:
            if touch.began and not all(map(self._reach.entities.paths.ancestry, touch.pair)):
                # An earlier contact's hook destroyed one of the two, so this one never happened.
                self._reach.physics.contacts.touching.pop(touch.pair, None)
                unheard.add(touch.pair)
            if touch.pair in unheard:
                continue
            self.contacts.append(touch)
            self._scripts.call_owners("on_contact", partial(self._contact_for, touch))

    def save(self) -> Arrays:
        return {"recent": bytes_array(_SAVED.dump_json((list(self.events), list(self.contacts))))}

    def load(self, saved: Arrays) -> None:
        events, contacts = _SAVED.validate_json(saved["recent"].tobytes())
        self.events, self.contacts = (
            deque(events, limits.EVENTS_KEPT),
            deque(contacts, limits.EVENTS_KEPT),
        )

    def _contact_for(self, touch: Touch, owner: int) -> Contact | None:
        first, second = (party.ancestry for party in touch.parties)
        handles = [
            EntityHandle(self._reach, *named)
            for named in zip(touch.pair, touch.parties, strict=True)
        ]
        x, y = touch.normal
        if owner in (NO_ENTITY, self._game.root, *first):
            return Contact(touch.began, handles[0], handles[1], touch.point, (x, y), touch.impulse)
        if owner in second:
            return Contact(
                touch.began, handles[1], handles[0], touch.point, (-x, -y), touch.impulse
            )
        return None
