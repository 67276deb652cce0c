"""Paths round solid things. Start at `navigation.py`.

Each convex piece of a collider is grown by the traveller's radius (`obstacles.py`), so the
traveller is a point. Square cells divide the space. A cell's nodes are points on the open parts of
its sides, and the grown corners within it, joined where they see each other (`cells.py`). So any
gap that is wide enough is found, however it lies to the cells, and an edit remakes only a few.

Nothing here is state. Every result follows from the colliders as they stand, and from nothing that
happens to be cached.
"""
