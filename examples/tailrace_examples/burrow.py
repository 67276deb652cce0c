"""The burrow puzzle: dig, to fill a cup to its line with paints in the right shares."""

import math
from typing import Literal

from pydantic import Field, PositiveInt

from tailrace.script import InputEvent, Script, World
from tailrace_examples import sounds
from tailrace_examples.burrow_water import (
    VOLUME_TO_LINE,
    Amounts,
    Hollow,
    Paint,
    color_of,
    fill_ponds,
    measure,
    stir_cup,
)
from tailrace_examples.levels import Levels

Outcome = Literal["playing", "won", "dry", "spoilt"]

_TOLERANCE = 0.09
"""How far a paint's share of the cup may be from the recipe's. The HUD's bracket is as wide."""
_LOOK_TICKS = 6
_STEADY_LOOKS = 8
"""An outcome must last this long, so that a splash, or a mix on its way elsewhere, is not one."""
_STEADY_VOLUME, _STEADY_SHARE = 0.06, 0.015
"""How much the cup may change meanwhile, for a win."""
_MIX_BAR_WIDTH = 170
_FOAM_SPEED = 3.5
"""In units a second. It is high, since foam hides the colour of the mix."""

_TAP_PAINT: Paint = "blue"
_TAP_REACH = 0.5
_MEASURE, _MEASURE_TICKS = 0.12, 30
"""The square units that one touch of the tap pours, and how long that takes."""


class BurrowLevel(Script):
    """On a worldspace that has an earth and a cup."""

    title: str
    advice: str
    recipe: dict[Paint, PositiveInt] = Field(min_length=1, max_length=2)
    """The parts of each paint that the cup wants."""
    hollows: list[Hollow]
    measures: int = 0
    """What is left in the entity named tap."""

    outcome: Outcome = "playing"
    looks: list[tuple[Outcome, Amounts]] = Field(default_factory=list)
    """How the level stood at the last few looks, and what was in the cup."""
    pouring_ticks: int = 0

    @property
    def paints(self) -> tuple[Paint, Paint]:
        """A recipe of one paint has it as both."""
        names = list(self.recipe)
        return names[0], names[-1]

    @property
    def wanted_share(self) -> float:
        return self.recipe[self.paints[0]] / sum(self.recipe.values())

    def on_start(self, world: World) -> None:
        for hollow in self.hollows:
            hollow.carve(world.entity("earth"))
        self.fill(world)
        world.graph("water")["tap_rate"] = 0
        world.graph("water")["foam_speed"] = _FOAM_SPEED
        if self.measures:
            world.entity("tap/count").text = str(self.measures)
        self._show_goal(world)
        self._show_cup(world, Amounts(0, 0))
        self._show_outcome(world)

    def on_input(self, world: World, event: InputEvent) -> None:
        if event.kind == "pointer" and event.action == "down" and self.measures:
            tap = world.entity("tap")
            if math.dist(event.position, tap.position) < _TAP_REACH:
                self.measures -= 1
                sounds.play(world, "tap", tap)
                self.pouring_ticks += _MEASURE_TICKS
                tap.child("count").text = str(self.measures)
                world.graph("water")["tap_rate"] = _MEASURE / (_MEASURE_TICKS * world.dt)

    def on_tick(self, world: World) -> None:
        if self.pouring_ticks:
            self.pouring_ticks -= 1
            world.entity("tap/wheel").rotation_deg -= 90 / _MEASURE_TICKS
            if not self.pouring_ticks:
                world.graph("water")["tap_rate"] = 0
        if world.tick % _LOOK_TICKS == 0:
            stir_cup(world, 0.15)
            if self.outcome != "won":
                self._look(world)

    def fill(self, world: World) -> None:
        fill_ponds(world, self.hollows)

    def _look(self, world: World) -> None:
        cup, anywhere = measure(world, *self.paints)
        self._show_cup(world, cup)
        outcome = self._judge(cup, self._with_tap(anywhere))
        self.looks = [*self.looks, (outcome, cup)][-_STEADY_LOOKS:]
        if outcome != self.outcome and self._is_steady(outcome, cup):
            self.outcome = outcome
            self._show_outcome(world)
            world.emit(outcome, self.entity.name)
            if outcome != "playing":
                sounds.play(world, "won" if outcome == "won" else "lost")
            if outcome == "won":
                world.script(Levels).win(world, self.entity.path)
                world.spawn("confetti", position=world.entity("cup").to_world((0, 1)))

    def _with_tap(self, amounts: Amounts) -> Amounts:
        unpoured = _MEASURE * (self.measures + self.pouring_ticks / _MEASURE_TICKS)
        if self.paints[0] == _TAP_PAINT:
            return Amounts(amounts.first + unpoured, amounts.second)
        return Amounts(amounts.first, amounts.second + unpoured)

    def _judge(self, cup: Amounts, left: Amounts) -> Outcome:
        """`left` is all that is not lost, in the cup or out of it."""
        least, most = self.wanted_share - _TOLERANCE, self.wanted_share + _TOLERANCE
        if cup.volume >= VOLUME_TO_LINE and least <= cup.share <= most:
            return "won"
        if (
            left.volume < VOLUME_TO_LINE
            or left.first < least * VOLUME_TO_LINE
            or left.second < (1 - most) * VOLUME_TO_LINE
        ):
            return "dry"
        # Nothing can be taken out of the cup, so the best cure is all that is left of the other.
        too_much_first = Amounts(cup.first, left.second).share > most
        too_much_second = Amounts(left.first, cup.second).share < least
        return "spoilt" if too_much_first or too_much_second else "playing"

    def _is_steady(self, outcome: Outcome, cup: Amounts) -> bool:
        if len(self.looks) < _STEADY_LOOKS or any(was != outcome for was, _ in self.looks):
            return False
        return outcome != "won" or all(
            abs(was.volume - cup.volume) < _STEADY_VOLUME
            and abs(was.share - cup.share) < _STEADY_SHARE
            for _, was in self.looks
        )

    def _show_goal(self, world: World) -> None:
        hud, (first, second) = world.hud, self.paints
        wanted = color_of(first, second, self.wanted_share)
        hud.set_text("title", self.title)
        hud.set_text("advice", self.advice)
        hud.show("mixing", first != second)
        hud.set_text("recipe", " : ".join(f"{n} {paint}" for paint, n in self.recipe.items()))
        hud.set_style("wanted", background=wanted)
        hud.set_transform("bracket", offset=(_MIX_BAR_WIDTH * (self.wanted_share - 0.5), 0))
        hud.set_style("mix", color=color_of(first, second, 1))
        hud.set_style("mix_rest", background=color_of(first, second, 0))
        world.entity("cup/badge").color = wanted

    def _show_cup(self, world: World, cup: Amounts) -> None:
        hud, (first, second) = world.hud, self.paints
        fullness = cup.volume / VOLUME_TO_LINE
        is_wet, color = fullness >= 0.01, color_of(first, second, cup.share)
        hud.set_value("fullness", min(round(fullness, 2), 1))
        hud.set_style("fullness", color=color)
        hud.set_text("percent", f"{min(math.floor(100 * fullness), 100)}%")
        hud.show("mix_rest", is_wet)
        hud.set_value("mix", round(cup.share, 2) if is_wet else 0)
        hud.set_style("present", background=color if is_wet else "transparent")
        percent = round(100 * cup.share)
        hud.set_text("shares", f"{percent} : {100 - percent}" if is_wet else "Empty")

    def _show_outcome(self, world: World) -> None:
        world.hud.show_screen("lost", self.outcome in ("dry", "spoilt"))
        is_dry = self.outcome == "dry"
        world.hud.set_text("loss", "Not enough water left" if is_dry else "The mix is spoilt")
