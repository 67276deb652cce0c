"""What comes into the arena: monsters from its vents, and pickups down its river."""

from pydantic import Field

from tailrace.script import Script, Vec, World
from tailrace_examples.arena_fighters import fighters
from tailrace_examples.arena_monsters import SOLID, Monster, Vent

PICKUPS = "medicine", "medicine", "spread", "rapid", "nova"
MONSTERS_MAX = 40


class Waves(Script):
    """Lets out the monsters that are waiting, and leads all to the nearest fighter."""

    waiting: list[str] = Field(default_factory=list)
    interval_s: float = 1
    next_group: float = 0
    endless: bool = False
    """As behind the title."""

    def on_start(self, world: World) -> None:
        world.every(7 * 60, self.float_pickup)

    def plan(self, world: World, number: int, players: int) -> None:
        """Fill the queue for a round. Each of the first four brings a new kind."""
        counts = {
            "crawler": 8 + 2 * number,
            "spark": 4 * (number - 1),
            "spitter": max(0, number - 2) * 1.5,
            "brute": max(0, number - 2) // 2,
        }
        crowd = 0.45 + 0.55 * players
        self.waiting = [kind for kind, count in counts.items() for _ in range(round(count * crowd))]
        world.random.shuffle(self.waiting)
        self.interval_s = 2.6 / (1 + 0.17 * number) / crowd
        self.next_group = world.time + 2

    def is_cleared(self, world: World) -> bool:
        return not (self.waiting or world.find(layer="monsters") or world.find(prefab="vent"))

    def on_tick(self, world: World) -> None:
        if not world.dt:
            return
        monsters = world.find(layer="monsters")
        if self.endless and not self.waiting:
            self.plan(world, 4, 2)
        if self.waiting and world.time >= self.next_group and len(monsters) < MONSTERS_MAX:
            self._open_vents(world)
        prey = {it.entity.position: it for it in fighters(world) if it.health}
        if not prey:
            monsters.velocities *= 0.9
        elif monsters:
            ways = world.flow_field(list(prey), radius=0.45, layers=SOLID).sample(monsters)
            for entity, way in zip(monsters, ways.tolist(), strict=True):
                monster, here = entity.script(Monster), entity.position
                nearest = min(prey, key=here.distance_to)
                monster.chase(world, Vec(way), nearest)
                if here.distance_to(nearest) < monster.reach:
                    prey[nearest].hurt(world, monster.bite, here)

    def float_pickup(self, world: World) -> None:
        kind = world.random.choice(PICKUPS)
        pickup = world.spawn(kind, position=(world.random.uniform(-1.4, 1.4), 7.2))
        world.after(16 * 60, pickup.destroy)

    def _open_vents(self, world: World) -> None:
        self.next_group = world.time + self.interval_s
        gate = world.random.choice(world.entity("gates").children).position
        for index, kind in enumerate(self.waiting[:3]):
            vent = world.spawn("vent", position=gate + Vec(0.5, 0).rotated(120 * index))
            vent.script(Vent).monster = kind
        del self.waiting[:3]
