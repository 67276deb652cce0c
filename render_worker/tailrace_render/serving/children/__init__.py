"""Child processes with GL contexts of their own, for draws that would hold up live streams.

`pool` chooses one, `process` is the worker's end of it, `main` is its own, and `messages` is what
passes between them.
"""
