"""The fields and the graph that a fluid stands for, as an author would write them."""

from typing import Any

from tailrace_scene.color import rgba
from tailrace_scene.graphs.surfaces import Surface, quoted
from tailrace_scene.model.flow import Bounded
from tailrace_scene.model.fluid import Fluid, Outlet
from tailrace_scene.view import Point

Data = dict[str, Any]

_CLEAR_WATER = "#1b6fa833"


def fluid_fields(name: str, fluid: Fluid) -> dict[str, Data]:
    grid = {"cells": fluid.cells, "rect": fluid.rect}
    bounds = fluid.model_dump(include=set(Bounded.model_fields), exclude_defaults=True)
    surface = None if fluid.fill is None else Surface(name, fluid)
    look: Data = surface.look() if surface else {"dye_in": fluid.draw.color or _CLEAR_WATER}
    look = {"material": fluid.draw.material} if fluid.draw.material else look
    draw = {"draw": {"sort_order": fluid.draw.sort_order, **look}} if fluid.draw.visible else {}
    fields: dict[str, Data] = {
        "velocity": {"flow": {**bounds, "pressure": f"{name}.pressure"}},
        "pressure": {},
        "dye": {"channels": 3},
    }
    if (heat := fluid.temperature) is not None:
        initial = heat.ambient if heat.initial is None else heat.model_dump()["initial"]
        fields["temperature"] = {"initial": initial}
    if surface is not None:
        fields |= surface.fields()
        fields["velocity"]["flow"] |= {
            key: f"{name}.{key}" for key in ("level", "ice") if key in fields
        }
    fields["level" if surface else "dye"] |= draw
    return {f"{name}.{part}": grid | keys for part, keys in fields.items()}


def fluid_graph(name: str, fluid: Fluid, gravity: Point) -> Data:
    velocity, dye, temperature = (f"{name}.{part}" for part in ("velocity", "dye", "temperature"))
    params = fluid.model_dump(include={"viscosity", "vorticity", "dye_fade"})
    # Advection comes first, while the velocity is still free of divergence.
    advect: Data = {"advect": [velocity, dye], "by": velocity, "fade": {dye: "dye_fade"}}
    nodes = [advect]
    for emitter in fluid.emitters:
        disc = _disc(emitter)
        pours = emitter.velocity is not None if emitter.pours is None else emitter.pours
        if pours and fluid.fill is not None:
            nodes.append({"emit": f"{name}.level", **disc, "value": 1})
        if emitter.velocity is not None:
            nodes.append({"emit": velocity, **disc, "value": emitter.velocity})
        if emitter.color is not None:
            *color, alpha = (round(channel, 4) for channel in rgba(emitter.color))
            nodes.append({"emit": dye, **disc, "value": color, "strength": alpha})
        if emitter.temperature is not None:
            nodes.append({"emit": temperature, **disc, "value": emitter.temperature})
    for drain in fluid.drains:
        nodes.append({"drain": velocity, **_disc(drain), "rate": drain.rate})
        nodes.append({"emit": dye, **_disc(drain), "value": 0, "strength": 0.5})
    if fluid.temperature is not None:
        params |= fluid.temperature.model_dump(
            include={"ambient", "buoyancy", "conduction", "cooling"}
        )
        advect["advect"].append(temperature)
        advect["outside"] = {temperature: "ambient"}
        nodes += _heat_nodes(velocity, temperature)
    nodes += [
        {"vorticity": velocity, "strength": "vorticity"},
        {"diffuse": velocity, "rate": "viscosity"},
        {"project": velocity},
    ]
    if fluid.fill is not None:
        surface = Surface(name, fluid)
        advect["advect"] += [f"{name}.foam", f"{name}.level"]
        advect["fade"][f"{name}.foam"] = "foam_fade"
        params |= surface.params(gravity)
        nodes += surface.nodes(gravity)
    return {"params": params, "nodes": nodes}


def _disc(outlet: Outlet) -> Data:
    return outlet.model_dump(include=set(Outlet.model_fields), exclude_none=True)


def _heat_nodes(velocity: str, temperature: str) -> list[Data]:
    excess = f"({quoted(temperature)} - ambient)"
    return [
        {"diffuse": temperature, "rate": "conduction", "within": velocity},
        {"name": "cooling", "out": temperature, "expr": f"ambient + {excess} * exp(-cooling * dt)"},
        {
            "name": "buoyancy",
            "out": velocity,
            "expr": f"{quoted(velocity)} + vec2(0, buoyancy * dt * {excess})",
        },
    ]
