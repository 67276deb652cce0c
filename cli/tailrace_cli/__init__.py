"""The `tailrace` command, and the one place that wires the other packages together.

Commands import what they need when they run, so that each starts quickly. Nothing here is public.
"""

__all__: list[str] = []
