"""What the passes of one picture share."""

import itertools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar, cast

from tailrace_render.core.damage.history import KeptTarget, KeptTargets
from tailrace_render.core.damage.retained import RetainedResults
from tailrace_render.core.gl.objects import Gl, Surface
from tailrace_render.core.projection import Projection
from tailrace_runtime.snapshot import Snapshot
from tailrace_scene.core import limits
from tailrace_scene.core.cache import sized_cache
from tailrace_scene.core.slow_steps import before_slow_step
from tailrace_scene.core.view import ViewSpec
from tailrace_scene.features.ui.layout.resolved_view import ResolvedView


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T")
A = TypeVar("A", bound=_Sized)

_WORK_MAX_S = 8  # roughly what `Canvas.work_max` takes, on any device

_kept_arrays = sized_cache(128 * limits.MIB)


class TooCostly(Exception):
    """A picture would hold its worker for too long."""


@dataclass
class Canvas:
    gl: Gl
    world: str
    """Tells this world's textures from another's."""
    snapshot: Snapshot
    work_max: float
    """In plain pixels filled."""
    services: Mapping[type, object]
    """The renderer's own objects, by class, for code that this module cannot import."""
    view: Projection | None = None
    keep_alpha: bool = False
    view_spec: ViewSpec | None = None
    resolved_view: ResolvedView | None = None
    art_pixel: float = 0
    """In a pixel-perfect picture: the size in the world of one of the view's pixels."""
    shows_overdraw: bool = False
    kept_targets: KeptTargets | None = None
    """Those that hold this stream's last frame. Without them, everything is drawn."""
    retained: RetainedResults | None = None
    """What this stream's last frame worked out."""
    surfaces: dict[str, Surface] = field(default_factory=dict)
    """What earlier passes wrote, by name."""
    targets_in_use: set[Surface] = field(default_factory=set)
    """The targets that are still needed."""
    work: float = 0
    """So far."""
    _shared: dict[object, Any] = field(default_factory=dict)

    def target(self, view: Projection, dtype: str = "f1") -> Surface:
        """It holds anything, and lasts until the passes that read it have run."""
        free = (self.gl.surface(("target", n), view.size, 4, dtype) for n in itertools.count())
        self.targets_in_use.add(
            surface := next(item for item in free if item not in self.targets_in_use)
        )
        surface.to_uv = view.to_uv
        surface.smooth(True)
        return surface

    def kept(self, name: str, view: Projection) -> KeptTarget | None:
        """A target of RGBA bytes that this stream alone draws in, if it keeps any."""
        if self.kept_targets is None:
            return None
        kept = self.kept_targets.get(name, view.size)
        kept.surface.to_uv = view.to_uv
        kept.surface.smooth(True)
        return kept

    def kept_holding(self, surface: Surface) -> KeptTarget | None:
        return None if self.kept_targets is None else self.kept_targets.holding(surface)

    def keep(
        self,
        name: Hashable,
        view: Projection,
        inputs: Hashable,
        draw: Callable[[Surface], None],
        channels: int = 4,
        dtype: str = "f2",
    ) -> Surface:
        """A texture that outlasts the picture, and is drawn again only if its inputs differ."""
        surface = self.gl.surface((self.world, name), view.size, channels, dtype)
        surface.to_uv = view.to_uv
        if surface.content != (view, inputs):
            surface.content = None  # until it is whole
            draw(surface)
            surface.content = view, inputs
        return surface

    def kept_inputs(self, name: Hashable, view: Projection) -> Any:
        """Those that `keep` last drew a texture of its default kind from, if in the same view."""
        content: Any = self.gl.surface((self.world, name), view.size, 4, "f2").content
        return content[1] if content is not None and content[0] == view else None

    def keep_array(self, name: Hashable, inputs: object, make: Callable[[], A]) -> A:
        """As `keep`, for arrays."""
        entry = _kept_arrays.get((self.world, name))
        if entry is None or entry[0][0] != inputs:
            made = make()
            entry = _kept_arrays[self.world, name] = (inputs, made), 1000 + made.nbytes
        found: A = entry[0][1]
        return found

    def given(self, kind: type[T]) -> T:
        return cast(T, self.services[kind])

    def shared(self, make: Callable[["Canvas"], T]) -> T:
        """One for the whole picture, made when it is first wanted."""
        if make not in self._shared:
            self._shared[make] = make(self)
        found: T = self._shared[make]
        return found

    def add_cost(self, work: float) -> None:
        """Count what is about to be drawn."""
        self.work += work
        if self.work > self.work_max:
            raise TooCostly(
                f"the picture takes as long as filling {self.work:.2g} pixels, and the limit is "
                f"{self.work_max:.2g}; draw it smaller, or with fewer large shapes over each other"
            )
        before_slow_step(_WORK_MAX_S * self.work / self.work_max)
