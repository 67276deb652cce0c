"""A board of the pipes puzzle: its tiles, and where the water gets to."""

import random

from pydantic import BaseModel

STEPS = (1, 0), (0, 1), (-1, 0), (0, -1)  # each is a quarter turn on from the last


class Board(BaseModel):
    """Tiles are numbered along the rows, from the bottom left."""

    side: int
    arms: list[list[int]]
    """The ways that each tile opens in the solution, as indices into STEPS."""
    scramble: list[int]
    turns: list[int]
    """Quarter turns counter-clockwise from the solution."""
    moves: int = 0

    @classmethod
    def made(cls, side: int, seed: int) -> "Board":
        """A random tree that grows from the spring, with no tile that opens all four ways."""
        chance, count = random.Random(seed), side * side
        board = cls(side=side, arms=[[] for _ in range(count)], scramble=[], turns=[])
        reached = [board.spring]
        while len(reached) < count:
            tile, way = chance.choice(reached[-side:] + reached), chance.randrange(4)
            beyond = board.beyond(tile, way)
            if beyond is not None and beyond not in reached and len(board.arms[tile]) < 3:
                board.arms[tile].append(way)
                board.arms[beyond].append((way + 2) % 4)
                reached.append(beyond)
        board.scramble = [chance.randrange(4) for _ in range(count)]
        board.turns = list(board.scramble)
        return board

    @property
    def spring(self) -> int:
        return self.side // 2 * (self.side + 1)

    @property
    def flowers(self) -> set[int]:
        """The tiles at the pipes' ends."""
        return {tile for tile, arms in enumerate(self.arms) if len(arms) == 1} - {self.spring}

    def beyond(self, tile: int, way: int) -> int | None:
        x, y = tile % self.side + STEPS[way][0], tile // self.side + STEPS[way][1]
        return y * self.side + x if 0 <= x < self.side and 0 <= y < self.side else None

    def openings(self, tile: int) -> set[int]:
        return {(way + self.turns[tile]) % 4 for way in self.arms[tile]}

    def wet(self) -> list[int]:
        reached = [self.spring]
        for tile in reached:
            for way in sorted(self.openings(tile)):
                beyond = self.beyond(tile, way)
                if beyond is None or beyond in reached:
                    continue
                if (way + 2) % 4 in self.openings(beyond):
                    reached.append(beyond)
        return reached

    @property
    def watered(self) -> float:
        """The share of the flowers that have water."""
        return len(self.flowers.intersection(self.wet())) / len(self.flowers)

    @property
    def is_solved(self) -> bool:
        return self.watered == 1
