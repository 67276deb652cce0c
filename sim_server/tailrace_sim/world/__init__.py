"""A world: its tables, its inputs and its tick. Nothing here knows a socket, a clock or Redis."""
