"""The base class of scripts."""

from typing import Any

from pydantic import BaseModel, ConfigDict, PrivateAttr

from tailrace.script._arrays import accept_lists_as_arrays
from tailrace.script._entity import Entity
from tailrace.script._events import AnimationEnd, ClientEvent, Contact, InputEvent
from tailrace.script._viewing import Player
from tailrace.script._world import World


class Script(BaseModel):
    """Game logic. Its fields are its parameters and also its saved state.

    Only fields are saved, and each comes back as it was left, whatever its annotation. For a run
    to replay, take time from `world.tick` and chance from `world.random`.
    """

    model_config = ConfigDict(validate_by_name=True, arbitrary_types_allowed=True)

    _entity: Entity | None = PrivateAttr(default=None)
    _number: int = PrivateAttr(default=0)

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        super().__pydantic_init_subclass__(**keywords)
        accept_lists_as_arrays(cls)

    @property
    def entity(self) -> Entity:
        """The entity whose `scripts` key names this script."""
        if self._entity is None:
            raise LookupError(f"{type(self).__name__} needs to be on an entity, not on the scene")
        return self._entity

    def on_start(self, world: World) -> None:
        """Runs once: at tick 0, or when its entity is spawned."""

    def on_join(self, world: World, player: Player) -> None:
        """A player took a seat."""

    def on_resize(self, world: World, player: Player) -> None:
        """A player's viewport changed."""

    def on_leave(self, world: World, player: Player) -> None:
        """A player left. Whatever they held has just been let go."""

    def on_input(self, world: World, event: InputEvent) -> None:
        """Runs for each of the tick's inputs, before any `on_tick`."""

    def on_tick(self, world: World) -> None:
        """Runs every tick from 1, before physics."""

    def on_event(self, world: World, event: ClientEvent) -> None:
        """A player's client sent an event. It comes in order among the inputs."""

    def on_contact(self, world: World, contact: Contact) -> None:
        """Runs after physics. On an entity, it hears of that entity and those below it."""

    def on_animation_end(self, world: World, event: AnimationEnd) -> None:
        """Runs after `on_tick`. On an entity, it hears of that entity and those below it."""

    def on_enter_worldspace(self, world: World, name: str) -> None:
        """It has just been loaded, and its own scripts have started."""

    def on_enter_room(self, world: World, name: str) -> None:
        """The game's room changed to this one."""

    def on_leave_room(self, world: World, name: str) -> None:
        """Comes before `on_enter_room`, and before the room's worldspace is unloaded."""
