"""Logs the contacts that physics found, and calls scripts with them."""

from tailrace.script import Contact, Vec
from tailrace_engine.core.system import Phase, System, Tick
from tailrace_engine.core.tables.components import NO_ENTITY
from tailrace_engine.features.events.log import EventLog
from tailrace_engine.features.physics.contacts import Touch
from tailrace_engine.features.scripting.context import ScriptContext
from tailrace_engine.features.scripting.handles.entity import EntityHandle
from tailrace_engine.features.scripting.system import Scripts
from tailrace_engine.features.worldspaces.game import Game


class ContactHooks(System):
    """The system that calls the contact hooks, after physics."""

    name = "contacts"
    phase = Phase.CONTACTS
    reads = ("contacts", "entities", "events")
    writes = ("entities", "events")

    def __init__(self, context: ScriptContext, scripts: Scripts, game: Game, log: EventLog) -> None:
        self._context, self._scripts, self._game, self._log = context, scripts, game, log

    def step(self, tick: Tick) -> None:
        unheard = set()
        if not tick.repeat:
            self._log.new_contacts = []
        for touch in self._context.physics.new_contacts:
            if touch.began and not all(map(self._context.entities.paths.ancestry, touch.pair)):
                # An earlier contact's hook destroyed one of the two, so this one never happened.
                self._context.physics.contacts.touching.pop(touch.pair, None)
                unheard.add(touch.pair)
            if touch.pair in unheard:
                continue
            self._log.contacts.append(touch)
            self._log.new_contacts.append(touch)
            if self._scripts.has_listener("on_contact"):
                self._scripts.call_owners("on_contact", self._contacts_by_owner(touch))
        # Now, and not when the world is next read, which would let reading change what wakes.
        self._context.physics.space.sync()

    def _contacts_by_owner(self, touch: Touch) -> dict[int, Contact]:
        """The contact from the point of view of each entity whose scripts it concerns."""
        first, second = (
            EntityHandle(self._context, *named)
            for named in zip(touch.pair, touch.parties, strict=True)
        )
        point, normal = Vec(*touch.point), Vec(*touch.normal)
        from_first = Contact(touch.began, first, second, point, normal, touch.impulse)
        from_second = Contact(touch.began, second, first, point, -1 * normal, touch.impulse)
        above_first = NO_ENTITY, self._game.root, *touch.parties[0].ancestry
        above_second = touch.parties[1].ancestry
        return dict.fromkeys(above_second, from_second) | dict.fromkeys(above_first, from_first)
