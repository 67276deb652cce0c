"""The camera."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tailrace_runtime.arrays import Arrays
from tailrace_runtime.sections import CameraSection, Section
from tailrace_scene.color import rgba
from tailrace_scene.model.scene import Scene
from tailrace_scene.view import Lens, Point
from tailrace_sim.scripting.checks import check_point, check_size
from tailrace_sim.systems.game import Game
from tailrace_sim.world.system import System, Tick


class Camera(System):
    name = "camera"

    def __init__(self, scene: Scene, game: Game) -> None:
        spec = scene.camera
        self.lens = Lens(spec.position, spec.height, spec.aspect, spec.fit, spec.turn)
        self._game = game
        self._section: tuple[tuple[Lens, str], CameraSection] | None = None

    @property
    def position(self) -> Point:
        return self.lens.position

    @position.setter
    def position(self, position: Point) -> None:
        self.lens = replace(self.lens, position=check_point("position", position))

    @property
    def height(self) -> float:
        return self.lens.height

    @height.setter
    def height(self, height: float) -> None:
        self.lens = replace(self.lens, height=check_size("height", height))

    def start(self) -> None:
        followed = self._game.followed()
        lens = replace(self.lens, position=followed or self.position, bounds=self._game.bounds())
        if lens != self.lens:
            self.lens = lens

    def step(self, tick: Tick) -> None:
        if self._game.moves_camera:
            self.start()

    def save(self) -> Arrays:
        return {"framing": np.array([*self.position, self.height], np.float64)}

    def load(self, saved: Arrays) -> None:
        x, y, self.height = saved["framing"].tolist()
        self.position = x, y
        self.lens = replace(self.lens, bounds=self._game.bounds())

    def extract(self) -> Iterator[tuple[str, Section]]:
        look = self.lens, self._game.background()
        if self._section is None or self._section[0] != look:
            self._section = look, CameraSection.of(self.lens, rgba(look[1]))
        yield "", self._section[1]
