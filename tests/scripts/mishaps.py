"""Scripts that keep count, and scripts that go wrong."""

import hashlib
import os
import time
from pathlib import Path

from tailrace.script import Script


class Tally(Script):
    """Counts key presses and joins into the position of the entity "tally"."""

    presses: int = 0
    joins: int = 0

    def on_join(self, world, player):
        self.joins += 1

    def on_input(self, world, event):
        self.presses += event.kind == "key" and event.down

    def on_tick(self, world):
        world.entity("tally").position = (self.presses, self.joins)


class Mishap(Script):
    how: str
    at: int = 5

    def on_start(self, world):
        self.on_tick(world)

    def on_tick(self, world):
        if world.tick != self.at:
            return
        if self.how == "raise":
            raise RuntimeError("the <b>pipe</b> has burst")
        if self.how == "exit":
            raise SystemExit(3)
        if self.how == "crash":
            os.kill(os.getpid(), 9)
        if self.how == "hang":
            print("about to hang", flush=True)
            hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # native code, for many minutes
        if self.how == "sleep":
            time.sleep(3600)
        while self.how == "loop":
            try:  # noqa: SIM105
                time.sleep(0.01)
            except Exception:
                pass


class Linger(Script):
    """At one tick it makes the file "began" in a folder, and goes on only once there is "end"."""

    folder: str
    at: int = 1

    def on_start(self, world):
        self.on_tick(world)

    def on_tick(self, world):
        if world.tick == self.at:
            Path(self.folder, "began").touch()
            while not Path(self.folder, "end").exists():
                time.sleep(0.005)


class Dawdle(Script):
    def on_tick(self, world):
        time.sleep(0.05)


class ReadsTheClock(Script):
    stamp: int = 0

    def on_tick(self, world):
        if world.tick == 25:
            self.stamp = time.time_ns()


class LovesSets(Script):
    seen: set[str] = set()  # noqa: RUF012

    def on_tick(self, world):
        self.seen.add(f"tick {world.tick % 20}")
        world.camera.position = (len(next(iter(self.seen))), world.random.random())


class Parrot(Script):
    heard: int = 0
    waves: list[dict] = []  # noqa: RUF012

    def on_start(self, world):
        for wave in self.waves:
            wave["left"].pop()

    def on_event(self, world, event):
        self.heard += 1
        world.emit("echo", event.data, player=event.player)
        world.emit("someone spoke")
        if event.name == "travel":
            world.game.worldspace = event.data
