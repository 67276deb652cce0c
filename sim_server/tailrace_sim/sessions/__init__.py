"""Sessions: worlds that are served, journalled and passed between servers.

The main thread steps worlds (`scheduler.py`, `runner.py`). All else runs on the event loop's
thread, and reaches a world only through its Runner.
"""
