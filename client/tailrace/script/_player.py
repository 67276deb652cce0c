"""The players in a scene's seats."""

from collections.abc import Mapping, MutableMapping, Set
from typing import Any, Protocol

from tailrace.script._camera import Camera
from tailrace.script._handle import Handle
from tailrace.script._hud import Hud
from tailrace.script._vec import Vec
from tailrace_scene.core.view import Layout, Viewport


class Player(Handle, Protocol):
    """A player in one of the scene's seats, from `world.players` or a hook.

    To remember a player in a script's field, keep their `number`.
    """

    @property
    def number(self) -> int:
        """The player's seat, counted from 1."""

    @property
    def name(self) -> str:
        """The name that the player gave, or else one such as "Player 2". Two may have the same.

        Setting it renames them in this session. It is cut to 32 characters.
        """

    @name.setter
    def name(self, name: str) -> None: ...

    @property
    def user(self) -> str | None:
        """Who the player is, from one session to the next, or None if their client did not say.

        It comes from their ticket, or else is one that their browser keeps.
        """

    @property
    def saved(self) -> MutableMapping[str, Any]:
        """A dict of JSON data that is kept for this user and this scene's name, across sessions.

        A list or a dict in it may be changed in place, in the tick in which it was read. For a
        player with no `user`, it lasts until they leave.
        """

    @property
    def viewport(self) -> Viewport:
        """The size, pixel ratio and safe area of the player's view."""

    @property
    def keys(self) -> Set[str]:
        """The codes of the keys that are held now, such as "ArrowLeft".

        A tap may be over within one tick, so count taps in `on_input`.
        """

    @property
    def pointers(self) -> Mapping[int, Vec]:
        """The world point under each pointer that is down, by the pointer's number.

        Pointers on UI controls are left out. The point of a pointer that is held still changes as
        the view moves, and no event says so.
        """

    @property
    def layout(self) -> Layout:
        """Where things are on this player's screen, after every change made so far."""

    @property
    def hud(self) -> Hud:
        """Changes the UI for this player alone."""

    @property
    def camera(self) -> Camera:
        """This player's camera. It is the shared one until you first change it through this
        attribute, which gives the player a copy of their own.
        """

    def stick(self, name: str) -> Vec:
        """Return the tilt of an on-screen stick, or of "gamepad.left" or "gamepad.right".

        It is a point within the unit circle, with +X right and +Y up.
        """

    def use_shared_camera(self) -> None:
        """Drop this player's own camera, so that they look through `world.camera` again."""
