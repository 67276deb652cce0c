"""The base class of scripts."""

from typing import Any

from pydantic import BaseModel, ConfigDict, PrivateAttr

from tailrace.script._arrays import accept_lists_as_arrays
from tailrace.script._entity import Entity
from tailrace.script._events import AnimationEnd, ClientEvent, Contact, InputEvent
from tailrace.script._player import Player
from tailrace.script._world import World


class Script(BaseModel):
    """The base class of game logic. Derive from it, declare fields, and override hooks.

    It is a pydantic model. Its fields are its parameters, which a scene sets under `params`, and
    also its saved state. Only fields are saved, and each comes back as it was left, whatever its
    annotation. For a run to replay, take time from `world.tick` and random numbers from
    `world.random`.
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
        """The entity that this script is on. In a script of the scene, it raises `LookupError`."""
        # Not `self._entity`, which pydantic finds only after the usual lookup has failed.
        entity: Entity | None = (self.__pydantic_private__ or {}).get("_entity")
        if entity is None:
            raise LookupError(f"{type(self).__name__} needs to be on an entity, not on the scene")
        return entity

    def on_start(self, world: World) -> None:
        """Runs once: at tick 0, or when the script's entity is spawned."""

    def on_join(self, world: World, player: Player) -> None:
        """Runs when a player takes a seat. Spectators and reconnections do not call it."""

    def on_resize(self, world: World, player: Player) -> None:
        """Runs when a player's viewport changes."""

    def on_leave(self, world: World, player: Player) -> None:
        """Runs when a player leaves, just after their keys and pointers have been released.

        They are no longer in `world.players`, but can still save data and post a score.
        """

    def on_input(self, world: World, event: InputEvent) -> None:
        """Runs for each `InputEvent` of the tick, before any `on_tick`.

        Events come in order of seat, and then in the order in which they were sent.
        """

    def on_tick(self, world: World) -> None:
        """Runs in every tick from tick 1, after the inputs and before timers and physics."""

    def on_event(self, world: World, event: ClientEvent) -> None:
        """Runs for each `ClientEvent` that a player sends, in order among that player's inputs."""

    def on_contact(self, world: World, contact: Contact) -> None:
        """Runs after physics, for each `Contact` that began or ended in the tick.

        A script on an entity gets those of that entity and its descendants. A script on the scene
        or on a worldspace gets them all.
        """

    def on_animation_end(self, world: World, event: AnimationEnd) -> None:
        """Runs after `on_tick`, with an `AnimationEnd` for each animation that has finished.

        A script on an entity gets only those of that entity and its descendants.
        """

    def on_leaderboard(self, world: World, name: str) -> None:
        """Runs before a tick's inputs, if the named leaderboard has changed."""

    def on_enter_worldspace(self, world: World, name: str) -> None:
        """Runs when the named worldspace has been loaded and its own scripts have started."""

    def on_enter_room(self, world: World, name: str) -> None:
        """Runs when the game moves into the named room."""

    def on_leave_room(self, world: World, name: str) -> None:
        """Runs when the game leaves the named room.

        It comes before `on_enter_room`, and before the room's worldspace is unloaded.
        """
