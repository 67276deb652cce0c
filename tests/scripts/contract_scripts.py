"""Scripts that make a session's inputs visible in its state, for the contract and SDK tests."""

import time

from tailrace.script import InputEvent, Player, Script, World


class ContractWitness(Script):
    """Writes what it hears into the positions of entities.

    - `tape`: x has a digit for each pointer event, which is its pointer's number. y counts them.
    - `mark`: where the last pointer event was.
    - `door`: x counts joins, and y leaves.
    - `dice`: x is a random number.

    Escape makes it raise, KeyC moves the camera, and ticks are slow while Space is held.
    """

    def on_start(self, world: World) -> None:
        world.entity("dice").position = (world.random.random(), 0)

    def on_join(self, world: World, player: Player) -> None:
        joins, leaves = world.entity("door").position
        world.entity("door").position = (joins + 1, leaves)

    def on_leave(self, world: World, player: Player) -> None:
        joins, leaves = world.entity("door").position
        world.entity("door").position = (joins, leaves + 1)

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "pointer":
            digits, count = world.entity("tape").position
            world.entity("tape").position = ((digits * 10 + event.pointer) % 1_000_000, count + 1)
            world.entity("mark").position = event.position
        elif event.code == "Escape":
            raise RuntimeError("the witness was told to fail")
        elif event.code == "KeyC":
            world.camera.position = (100, 0)

    def on_tick(self, world: World) -> None:
        if any("Space" in player.keys for player in world.players.values()):
            time.sleep(0.02)


class ContractFalseStart(Script):
    laps: int = 1

    def on_start(self, world: World) -> None:
        raise RuntimeError("off before the gun")


class KeyLog(Script):
    log: list[str] = []  # noqa: RUF012

    def on_input(self, world, event):
        if event.kind == "key":
            self.log.append("-+"[event.down] + event.code)
