"""The threads that step worlds.

Start at `runner.py`. All other code runs on the event loop's thread, and reaches a world only
through its Runner. `scheduler` gives runners their `slices`, `gate` holds each back until its
inputs are stored, and `timeouts` interrupts a script that never returns. `watchdog` does that for
commands, which run a world on their main thread.
"""
