"""What a free surface adds to a fluid's fields and graph: level, foam, ice and steam."""

import math
import re
from typing import Any

from tailrace_scene.model.fluid import Fluid, Temperature
from tailrace_scene.view import Point

Data = dict[str, Any]

# Degrees. Boiling a share of water takes the heat that would warm it by this much (2257 / 4.19).
_BOILING_HEAT = 540
# The surface foams from this many times the speed of a wave that is a cell high.
_FOAM_FROUDE = 3
# The eddies that steam drifts in: their size and their speed, as shares of the rectangle's height
# and of the steam's rise, and how fast they slide sideways, in radians per second.
_EDDIES = (0.31, 0.55, 0.9), (0.13, 0.5, -1.7), (0.057, 0.3, 2.6)


def quoted(field: str) -> str:
    """As an expression names it."""
    return field if re.fullmatch(r"[^\W\d][\w.]*", field) else f"`{field}`"


class Surface:
    def __init__(self, name: str, fluid: Fluid) -> None:
        self._name, self._fluid, self._heat = name, fluid, fluid.temperature or Temperature()
        self._freezes = self._heat.freezes_at is not None
        self._boils = self._heat.boils_at is not None

    def fields(self) -> dict[str, Data]:
        shares = [
            f"{_between('x', x0, x1)} * {_between('y', y0, y1)}"
            for x0, y0, x1, y1 in self._fluid.fill or ()
        ]
        fields: dict[str, Data] = {"level": {"initial": " + ".join(shares) or 0}, "foam": {}}
        if self._freezes:
            fields["ice"] = {}
        if self._boils:
            fields |= {"steam": {}, "wind": {"channels": 2}}
        return fields

    def look(self) -> Data:
        water = {part: f"{self._name}.{part}" for part in ("dye", "foam", *["steam"] * self._boils)}
        color = self._fluid.draw.color
        return {"water": water | ({"color": color} if color else {})}

    def params(self, gravity: Point) -> Data:
        wave_speed = math.sqrt((math.hypot(*gravity) or 1) * self._fluid.cell_size[0])
        params = {"foam_speed": _short(_FOAM_FROUDE * wave_speed), "foam_fade": 1.2}
        if self._boils:
            params |= {"steam_fade": self._heat.steam_fade, "steam_rise": _short(self._height / 5)}
        return params | self._heat.model_dump(include={"freezes_at", "boils_at"}, exclude_none=True)

    def nodes(self, gravity: Point) -> list[Data]:
        """They follow the projection, so that no cell is taken for air as it freezes."""
        churn = "smoothstep(foam_speed, 3 * foam_speed, length({velocity}))"
        foam = f"min({{foam}} + 24 * dt * {{level}} * (1 - {{level}}) * {churn}, 1)"
        nodes = [self._set("foam", "foam", foam)]
        if self._boils:
            nodes += self._steam_nodes(gravity)
        if self._freezes:
            # Thin water freezes only onto ice, or spray would hang in the air.
            beside = "{ice} + {ice}[1,0] + {ice}[-1,0] + {ice}[0,1] + {ice}[0,-1]"
            is_solid = f"({{temperature}} < freezes_at) * ({{level}} > ({beside} > 0 ? 0.2 : 0.5))"
            nodes += [
                self._set("water and ice", "level", "{level} + {ice}"),
                self._set("freezing", "ice", f"{{level}} * {is_solid}"),
                self._set("water less ice", "level", "{level} - {ice}"),
            ]
        return nodes

    @property
    def _height(self) -> float:
        return self._fluid.rect[3] - self._fluid.rect[1]

    def _steam_nodes(self, gravity: Point) -> list[Data]:
        boiled = f"clamp(({{temperature}} - boils_at) / {_BOILING_HEAT}, 0, 1)"
        steam, obstacles = f"{self._name}.steam", self._fluid.obstacles
        # Steam condenses on what it meets, so that it does not pass through a lid.
        kept = "{steam}" if obstacles is None else f"{{steam}} * ({{obstacles}} > 0)"
        return [
            self._set("wind", "wind", self._wind(gravity)),
            {"advect": steam, "by": f"{self._name}.wind", "fade": {steam: "steam_fade"}},
            self._set("steam", "steam", f"{kept} + {{level}} * {boiled}"),
            self._set("boiling", "level", f"{{level}} * (1 - {boiled})"),
            self._set("boiling heat", "temperature", "min({temperature}, boils_at)"),
        ]

    def _wind(self, gravity: Point) -> str:
        """Upward, with rows of eddies that have no divergence, and so keep the steam's total."""
        size = math.hypot(*gravity)
        up_x, up_y = (_short(0 - part / size) for part in gravity) if size else (0, 1)
        terms = [f"vec2({up_x}, {up_y})"]
        for span, speed, slide in _EDDIES:
            number = _short(math.tau / (span * self._height))
            across = f"{number} * x + {slide} * t"
            up = f"{number} * (y - 0.6 * steam_rise * t)"
            terms.append(
                f"vec2({speed} * sin({across}) * cos({up}), {-speed} * cos({across}) * sin({up}))"
            )
        return f"steam_rise * ({' + '.join(terms)})"

    def _set(self, label: str, part: str, template: str) -> Data:
        parts = "velocity", "level", "foam", "ice", "steam", "temperature"
        names = {own: quoted(f"{self._name}.{own}") for own in parts}
        expr = template.format(**names, obstacles=quoted(self._fluid.obstacles or ""))
        return {"name": label, "out": f"{self._name}.{part}", "expr": expr}


def _between(axis: str, low: float, high: float) -> str:
    """The share of a cell that lies between two lines."""
    below = (f"clamp(({end} - {axis}) / cell.{axis} + 0.5, 0, 1)" for end in (high, low))
    return f"({' - '.join(below)})"


def _short(number: float) -> float:
    return float(f"{number:.4g}")
