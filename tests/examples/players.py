"""An example's player with no server, whose pointer goes through the layout as clients' do."""

import json

from tailrace import Viewport
from tailrace.script import KeyEvent
from tailrace.v1 import input_pb2
from tailrace_engine.core.inputs import Profile, Seated
from tailrace_runtime.views import resolve_view
from tailrace_scene.core.view import ViewSpec
from tailrace_sim.sessions.input_translation import world_input
from tests.worlds import example_world, handle, run, started

DESKTOP, PHONE = Viewport(1280, 720), Viewport(390, 844, 3, (47, 0, 34, 0), touch=True)


class Player:
    def __init__(self, example, viewport=DESKTOP, *, worldspace=None, saved=None):
        """`example` is a name, or a world that has not started."""
        world = example_world(example) if isinstance(example, str) else example
        self.world, self.viewport = started(world), viewport
        if worldspace:
            self.game.game.worldspace = worldspace
        stored = {key: json.dumps(value) for key, value in (saved or {}).items()}
        self.world.step([Seated(1, viewport, Profile("", "user", stored))])
        self.world.step()

    @property
    def game(self):
        return handle(self.world)

    @property
    def saved(self):
        return dict(self.game.players[1].saved)

    @property
    def layout(self):
        return self.resolved_view().layout

    def resolved_view(self):
        return resolve_view(self.world.view(), ViewSpec(self.viewport, 1))

    def picture(self, renderer):
        return renderer.draw(self.world.snapshot(), ViewSpec(self.viewport, 1))

    def to_screen(self, x, y):
        return self.resolved_view().world_transform(x, y)

    def text(self, element):
        return self.layout.elements[element].text

    def centre(self, element):
        x, y, width, height = self.layout.rect(element)
        return x + width / 2, y + height / 2

    def point(self, action, x, y):
        message = input_pb2.Input(pointer={"action": f"POINTER_ACTION_{action}", "x": x, "y": y})
        self.world.step([world_input(1, message, self.resolved_view)])

    def drag(self, start, end):
        for action, at in ("DOWN", start), ("MOVE", end), ("UP", end):
            self.point(action, *at)

    def tap(self, x, y):
        for action in "DOWN", "UP":
            self.point(action, x, y)

    def press(self, element):
        self.tap(*self.centre(element))
        run(self.world, 2)

    def key(self, *codes, until=lambda: True):
        for code in codes:
            self.world.step([KeyEvent(1, code, True)])
            assert until() or any(run(self.world, 1) and until() for _ in range(300))
            self.world.step([KeyEvent(1, code, False)])
