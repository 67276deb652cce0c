"""A server's sessions as a whole: making them, taking them over, and handing them on.

Start at `host.py`, which holds them. `create` stores a new one, `orphans` finds those whose server
has gone, and `handover` moves one to another server.
"""
