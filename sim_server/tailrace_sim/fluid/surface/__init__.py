"""A flow with a free surface. `flow.py` joins its parts, and `docs/free-surface.md` gives the method.

Kernels here take planes as flat arrays, in which a cell's neighbours are 1 and `width` away.
"""
