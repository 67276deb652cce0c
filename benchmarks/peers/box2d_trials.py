"""Runs trials in Box2D v3. It reads a JSON list of them, and writes an .npz file of outcomes.

Box2D gets its recommended four substeps, no speed limit, and its bullet flag on what is shot.
"""

import json
import math
import sys

import numpy as np
import pyb2d3 as b2


def geometry(shape):
    if shape["kind"] == "circle":
        return b2.circle(radius=shape["radius"])
    if shape["kind"] == "polygon":
        return b2.polygon(points=shape["points"])
    half_x, half_y = (side / 2 for side in shape["size"])
    if shape["kind"] == "box":
        return b2.box(half_x, half_y)
    radius = min(half_x, half_y)
    x, y = half_x - radius, half_y - radius
    return b2.capsule((-x, -y), (x, y), radius) if x + y > 0.01 else b2.circle(radius=radius)


def make_body(world, entity):
    keys, collider = entity.get("body"), entity["collider"]
    kind = "STATIC" if keys is None else keys.get("kind", "dynamic").upper()
    keys = keys or {}
    body = world.create_body(
        type=getattr(b2.BodyType, kind),
        position=tuple(entity.get("position", (0, 0))),
        rotation=b2.make_rot(math.radians(entity.get("rotation_deg", 0))),
        linear_velocity=tuple(keys.get("velocity", (0, 0))),
        angular_velocity=math.radians(keys.get("angular_velocity_deg", 0)),
        fixed_rotation=keys.get("fixed_rotation", False),
        is_bullet=entity["name"] in ("bullet", "ball"),
    )
    # Box2D takes the root of two frictions' product, and the greater of two restitutions.
    material = b2.surface_material(
        friction=collider.get("friction", 0.6) ** 2,
        restitution=collider.get("elasticity", 0) if kind == "DYNAMIC" else 0,
    )
    definition = b2.shape_def(
        density=keys.get("density", 1),
        material=material,
        is_sensor=collider.get("sensor", False),
        enable_sensor_events=True,
    )
    shape = body.create_shape(definition, geometry(entity["shape"]))
    if "mass" in keys:
        shape.set_density(keys["mass"] / body.mass, True)
    return body


def drive_body(body, drive, tick):
    x, y = drive["vectors"][tick // drive["ticks"] % len(drive["vectors"])]
    if drive["how"] == "velocity":
        body.linear_velocity = x, y
    elif drive["how"] == "force":
        body.apply_force_to_center((x * body.mass, y * body.mass))
    elif tick % drive["ticks"] == 0:
        body.apply_linear_impulse_to_center((x * body.mass, y * body.mass))


def run(trial):
    world = b2.World(gravity=tuple(trial["gravity"]), maximum_linear_speed=1e5)
    bodies = {entity["name"]: make_body(world, entity) for entity in trial["entities"]}
    moving = [body for body in bodies.values() if body.type == b2.BodyType.DYNAMIC]
    states, sensed, drives = np.empty((trial["ticks"], len(moving), 5)), 0, trial["drives"]
    for tick, state in enumerate(states, 1):
        if tick == trial["parked_at"]:
            drives = []
            for body in bodies.values():
                if body.type == b2.BodyType.KINEMATIC:
                    body.destroy()
        for drive in drives:
            drive_body(bodies[drive["name"]], drive, tick)
        world.step(1 / trial["tick_hz"], 4)
        sensed += world.get_sensor_events().begin_count
        state[:] = [(*body.position, body.angle, *body.linear_velocity) for body in moving]
    return states, sensed


states, sensed = zip(*map(run, json.load(sys.stdin)), strict=True)
np.savez(sys.argv[1], *states, sensed=sensed)
