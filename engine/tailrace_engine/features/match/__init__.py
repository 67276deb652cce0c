"""A session's parameters, whether it is locked, and its result. See `system.py`."""
