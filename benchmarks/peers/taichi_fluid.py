"""Stable fluids (Stam, 1999) in Taichi on the CPU, written plainly, with 40 Jacobi sweeps.

It runs in an environment of its own. Its argument is the JSON of `stirred.description()`. For each
count that it reads, it runs that many steps, and prints their median seconds and last residual.
"""

import json
import statistics
import sys
import time

import numpy as np
import taichi as ti

ti.init(arch=ti.cpu, fast_math=True, offline_cache=False)

SWEEPS = 40
SCENE = json.loads(sys.argv[1])
COLUMNS, ROWS = SHAPE = tuple(SCENE["cells"])
CELL, DT_S = SCENE["cell"], 1 / 60

# Lengths are in cells and times in ticks. A velocity stands on its cell's left and bottom faces.
velocity, next_velocity, wall_velocity = (ti.Vector.field(2, ti.f32, SHAPE) for _ in range(3))
dye, next_dye = (ti.Vector.field(3, ti.f32, SHAPE) for _ in range(2))
pressure, next_pressure, divergence, wet = (ti.field(ti.f32, SHAPE) for _ in range(4))


@ti.func
def sample(field: ti.template(), x, y):
    x, y = ti.math.clamp(x, 0, COLUMNS - 1.001), ti.math.clamp(y, 0, ROWS - 1.001)
    i, j = int(x), int(y)
    below = ti.math.mix(field[i, j], field[i + 1, j], x - i)
    return ti.math.mix(below, ti.math.mix(field[i, j + 1], field[i + 1, j + 1], x - i), y - j)


@ti.kernel
def place(balls: ti.types.ndarray()):
    for i, j in wet:
        wet[i, j] = 1 if 0 < i < COLUMNS - 1 and 0 < j < ROWS - 1 else 0
    for n in range(balls.shape[0]):
        x, y, radius = balls[n, 0], balls[n, 1], balls[n, 2]
        for i in range(max(int(x - radius), 1), min(int(x + radius) + 2, COLUMNS - 1)):
            for j in range(max(int(y - radius), 1), min(int(y + radius) + 2, ROWS - 1)):
                if (i - x) ** 2 + (j - y) ** 2 < radius**2:
                    wet[i, j], wall_velocity[i, j] = 0, ti.Vector([balls[n, 3], balls[n, 4]])


@ti.kernel
def advect(jets: ti.types.ndarray()):
    for i, j in velocity:
        x, y = i - velocity[i, j].x, j - velocity[i, j].y
        next_velocity[i, j], next_dye[i, j] = sample(velocity, x, y), sample(dye, x, y) * 0.9975
        for n in range(jets.shape[0]):
            if (i - jets[n, 0]) ** 2 + (j - jets[n, 1]) ** 2 < jets[n, 2] ** 2:
                next_velocity[i, j] = ti.Vector([jets[n, 3], jets[n, 4]])
                next_dye[i, j] = ti.Vector([jets[n, 5], jets[n, 6], jets[n, 7]])
    for i, j in ti.ndrange((1, COLUMNS), (1, ROWS)):
        dye[i, j], own = next_dye[i, j], next_velocity[i, j]
        if wet[i, j] == 0:
            own = wall_velocity[i, j]
        else:
            own.x = own.x if wet[i - 1, j] > 0 else wall_velocity[i - 1, j].x
            own.y = own.y if wet[i, j - 1] > 0 else wall_velocity[i, j - 1].y
        velocity[i, j] = own


@ti.kernel
def measure_divergence():
    for i, j in ti.ndrange((1, COLUMNS - 1), (1, ROWS - 1)):
        across = velocity[i + 1, j].x - velocity[i, j].x
        divergence[i, j] = wet[i, j] * (across + velocity[i, j + 1].y - velocity[i, j].y)


@ti.kernel
def sweep(old: ti.template(), new: ti.template()):
    for i, j in ti.ndrange((1, COLUMNS - 1), (1, ROWS - 1)):
        count = wet[i - 1, j] + wet[i + 1, j] + wet[i, j - 1] + wet[i, j + 1]
        total = old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
        new[i, j] = wet[i, j] * (total - divergence[i, j]) / max(count, 1)


@ti.kernel
def subtract_gradient():
    for i, j in ti.ndrange((1, COLUMNS - 1), (1, ROWS - 1)):
        velocity[i, j].x -= wet[i, j] * wet[i - 1, j] * (pressure[i, j] - pressure[i - 1, j])
        velocity[i, j].y -= wet[i, j] * wet[i, j - 1] * (pressure[i, j] - pressure[i, j - 1])


def in_cells(discs: np.ndarray) -> np.ndarray:
    discs = discs.copy()
    discs[:, :2] = discs[:, :2] / CELL + np.array(SHAPE) / 2
    discs[:, 2:5] *= np.array([1, DT_S, DT_S]) / CELL
    return discs.astype(np.float32)


def main() -> None:
    jets, swing = in_cells(np.array(SCENE["jets"])), np.array(SCENE["swing"])
    radii, rates, phases = (np.array(SCENE[key]) for key in ("radii", "rates", "phases"))
    tick = 0
    for line in sys.stdin:
        took_s = []
        for _ in range(int(line)):
            angles = phases + rates * (tick := tick + 1) * DT_S
            balls = in_cells(
                np.column_stack([swing * np.sin(angles), radii, swing * rates * np.cos(angles)])
            )
            began = time.perf_counter()
            place(balls)
            advect(jets)
            measure_divergence()
            for _ in range(SWEEPS // 2):
                sweep(pressure, next_pressure)
                sweep(next_pressure, pressure)
            subtract_gradient()
            ti.sync()
            took_s.append(time.perf_counter() - began)
        measure_divergence()
        left = np.sqrt(np.mean(divergence.to_numpy() ** 2)) / DT_S
        print(json.dumps([statistics.median(took_s), float(left)]), flush=True)


main()
