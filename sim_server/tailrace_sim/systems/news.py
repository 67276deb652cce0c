"""Recent contacts and events. Scripts hear of the contacts here, and clients read both."""

from collections import deque
from dataclasses import dataclass

from pydantic import TypeAdapter

from tailrace.script import Contact
from tailrace_runtime.arrays import Arrays, bytes_array
from tailrace_scene import limits
from tailrace_scene.model.values import check_name
from tailrace_sim.physics.contacts import Touch
from tailrace_sim.scripting.checks import check_json, check_player, check_str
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
        self.burst: deque[Event] = deque(maxlen=limits.EVENTS_WAITING_MAX)
        """The events of the last tick that had any, for viewers. It is not state."""
        self.new_contacts: list[Touch] = []
        """All those of the last tick. They are not state."""
        self._reach, self._scripts, self._game = reach, scripts, game

    @property
    def last_event(self) -> int:
        return self.events[-1].number if self.events else 0

    def emit(self, tick: int, name: str, data: object, player: int | None) -> None:
        text = check_json("an event's data", data)
        if len(text) > limits.EVENT_BYTES_MAX:
            raise ValueError(f"an event's data has at most {limits.EVENT_BYTES_MAX} bytes of JSON")
        seat = 0 if player is None else check_player(player, self._reach.scene.players)
        name = check_name(check_str("an event's name", name))
        self.events.append(Event(self.last_event + 1, tick, name, text, seat))
        if self.burst and self.burst[-1].tick != tick:
            self.burst.clear()
        self.burst.append(self.events[-1])

    def step(self, tick: Tick) -> None:
        unheard, self.new_contacts = set(), []
        for touch in self._reach.physics.news:
            if touch.began and not all(map(self._reach.entities.paths.ancestry, touch.pair)):
                # An earlier contact's hook destroyed one of the two, so this one never happened.
                self._reach.physics.contacts.touching.pop(touch.pair, None)
                unheard.add(touch.pair)
            if touch.pair in unheard:
                continue
            self.contacts.append(touch)
            self.new_contacts.append(touch)
            if self._scripts.is_heard("on_contact"):
                self._scripts.call_owners("on_contact", self._contacts_by_owner(touch))
        # Now, and not when the world is next read, which would let reading change what wakes.
        self._reach.physics.space.sync()

    def save(self) -> Arrays:
        return {"recent": bytes_array(_SAVED.dump_json((list(self.events), list(self.contacts))))}

    def load(self, saved: Arrays) -> None:
        events, contacts = _SAVED.validate_json(saved["recent"].tobytes())
        self.events, self.contacts = (
            deque(events, limits.EVENTS_KEPT),
            deque(contacts, limits.EVENTS_KEPT),
        )

    def _contacts_by_owner(self, touch: Touch) -> dict[int, Contact]:
        """The contact as the scripts of each entity that it concerns are to hear it."""
        first, second = (
            EntityHandle(self._reach, *named)
            for named in zip(touch.pair, touch.parties, strict=True)
        )
        x, y = touch.normal
        from_first = Contact(touch.began, first, second, touch.point, (x, y), touch.impulse)
        from_second = Contact(touch.began, second, first, touch.point, (-x, -y), touch.impulse)
        above_first = NO_ENTITY, self._game.root, *touch.parties[0].ancestry
        above_second = touch.parties[1].ancestry
        return dict.fromkeys(above_second, from_second) | dict.fromkeys(above_first, from_first)
